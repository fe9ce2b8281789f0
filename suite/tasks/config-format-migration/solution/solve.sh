#!/bin/bash
## Read the migration guide and the schema.
cat docs/migration.md config/schema.toml
## Read the layers, and the files that select them.
tail -n +1 legacy/*.ini deploy/*.env
## Read the loader, since it defines what is effective.
cat settings
## Production also has a bundle of hotfixes. Read its comment and its members.
python3 -S - <<'PY'
import zipfile

bundle = zipfile.ZipFile("legacy/production-hotfixes.zip")
print(bundle.comment.decode())
for name in bundle.namelist():
    print(f"== {name}\n{bundle.read(name).decode()}")
PY
## Record today's effective values.
./settings legacy dev staging production | tee /tmp/effective.txt
## See what the validator wants.
./settings validate
## Convert from the effective values, so that no quirk of the layers is lost.
cat >/tmp/convert.py <<'PY'
import json
import re
import tomllib

UNITS = {"_ms": {"ms": 1, "": 1000, "s": 1000, "m": 60000, "h": 3600000}, "_bytes": {"": 1, "K": 1024, "M": 1024**2}}


def typed(key, kind, text):
    for suffix, units in UNITS.items():
        if key.endswith(suffix):
            number, unit = re.fullmatch(r"([\d.]+)(\D*)", text).groups()
            return round(float(number) * units[unit])
    if kind == "bool":
        return text.lower() in ("yes", "on", "true", "1")
    if kind == "list":
        return [item.strip() for item in text.split(",")]
    return int(text) if kind == "int" else text


schema = tomllib.load(open("config/schema.toml", "rb"))
rules = {rule.get("was", f"{s}.{k}"): (s, k, rule["type"]) for s in schema for k, rule in schema[s].items()}
files = {}
for line in open("/tmp/effective.txt"):
    environment, old, _, text = line.rstrip("\n").split(" ", 3)
    if old in rules:
        section, key, kind = rules[old]
        files.setdefault(environment, set()).add((section, f"{key} = {json.dumps(typed(key, kind, text))}"))
    else:
        print("dropped", environment, old)

shared = set.intersection(*files.values())
for name, entries in {"base": shared, **{name: own - shared for name, own in files.items()}}.items():
    tables = {}
    for section, line in sorted(entries):
        tables[section] = tables.get(section, f"[{section}]\n") + line + "\n"
    with open(f"config/{name}.toml", "w") as file:
        file.write("\n".join(tables.values()))
PY
python3 -S /tmp/convert.py
## Review the new files against the recorded values.
tail -n +1 config/{base,dev,staging,production}.toml
## Switch the deployments over.
sed -i -E -e 's/^(SETTINGS_FORMAT)=ini/\1=toml/' -e 's|legacy/(\w+)\.ini|config/\1.toml|' deploy/{dev,staging,production}.env
cat deploy/*.env
## Validate.
./settings validate
