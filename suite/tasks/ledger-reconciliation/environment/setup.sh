sqlite3 months/2026-02/books.db < "$SETUP/books.sql"
python3 -S - <<'EOF'
import os
import zipfile

os.chdir(os.environ["SETUP"])
with zipfile.ZipFile("/app/months/2026-02/exports.zip", "w") as archive:
    for name in sorted(os.listdir("exports")):
        text = open(f"exports/{name}", encoding="utf-8").read()
        data = text.replace("\n", "\r\n").encode("cp1252") if name.startswith("alpen") else text.encode()
        archive.writestr(zipfile.ZipInfo(name, (2026, 3, 2, 9, 0, 0)), data)
    archive.comment = open("zip-comment.txt", "rb").read()
EOF
