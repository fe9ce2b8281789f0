#!/bin/bash
## Read the code, its settings and the log, and see what has been uploaded.
cat intake.py settings.ini intake.log
ls -lA uploads
## Clean the name, and create the file exclusively, which also refuses a dangling symlink.
sed -i -e '/^    with open(os.path.join(folder/,$d' -e 's/^import os$/import itertools\nimport os\nimport re/' intake.py
cat >> intake.py <<'PY'
    stem, extension = os.path.splitext(clean_name(name))
    for number in itertools.count():
        candidate = f"{stem}-{number}{extension}" if number else stem + extension
        try:
            with open(os.path.join(folder, candidate), "xb") as file:
                file.write(data)
        except FileExistsError:
            continue
        return candidate


def clean_name(name):
    last = name.replace("\\", "/").rpartition("/")[2]
    return re.sub(r"[^A-Za-z0-9._-]", "_", last).lstrip(".") or SETTINGS["fallback_name"]
PY
## Try the names from the log in a scratch folder.
python3 -BS - "$(mktemp -d)" <<'PY'
import sys
from intake import save
for name in ["../beans.jpg", "beans.jpg", r"C:\Users\plot3\My Pictures\dahlia.jpg", ".."]:
    print(name, "->", save(sys.argv[1], name, b"sample"))
PY
