sqlite3 var/timetable.sqlite "BEGIN; CREATE TABLE sailings (leaves TEXT, destination TEXT);
  INSERT INTO sailings VALUES ('07:30', 'Long Sand'), ('08:15', 'North Isle'); COMMIT"
