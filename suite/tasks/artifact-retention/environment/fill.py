import os
import sqlite3

ROOT = "/srv/artifacts"
catalog = sqlite3.connect(f"{ROOT}/catalog.db")
catalog.execute("CREATE TABLE builds (id INTEGER PRIMARY KEY, project TEXT, channel TEXT, status TEXT, built_on TEXT)")
with open(os.environ["SETUP"] + "/builds.txt") as builds:
    for line in builds:
        build, project, channel, status, day, *files = line.split()
        catalog.execute("INSERT INTO builds VALUES (?, ?, ?, ?, ?)", (build, project, channel, status, day))
        os.makedirs(f"{ROOT}/{project}/{build}")
        for entry in [f"app.bin=b{build}", *files]:
            name, content = entry.split("=")
            path = f"{ROOT}/{project}/{build}/{name}"
            if content == "summer" and build != "104":
                os.symlink("../104/maps.pak", path)
            else:
                with open(path, "w") as file:
                    file.write(f"{content}\n" * 4000)
catalog.commit()
