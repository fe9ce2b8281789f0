import os
import zipfile

SOURCE = '''__version__ = "{version}"

WEIGHTS = {weights}


def {function}({parameters}):
    digits = str(serial).zfill({width})
    check = 11 - sum(int(digit) * weight for digit, weight in zip(digits, WEIGHTS)) % 11
    return service + digits + str({{10: 0, 11: 5}}.get(check, check))
'''
USUAL = {"function": "tracking_number", "parameters": "service, serial", "width": 8, "weights": (8, 6, 4, 2, 3, 5, 9, 7)}
RELEASES = {
    "1.8.0": {"function": "make_code", "width": 0},
    "2.9.0": {"width": 0},
    "2.10.0": {},
    "2.11.0": {"weights": (8, 6, 4, 2, 3, 5, 7, 9)},
    "3.0.0": {"parameters": "*, service, serial"},
}

with open(os.environ["SETUP"] + "/CHANGES.txt", "rb") as file:
    changes = file.read()

for version, differences in RELEASES.items():
    info = f"parcelcode-{version}.dist-info"
    members = {
        "parcelcode/__init__.py": SOURCE.format(version=version, **{**USUAL, **differences}),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: parcelcode\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if version == "1.8.0":
        members["parcelcode/legacy.py"] = 'SERVICES = ("ST", "EX")\n'
    elif version != "2.9.0":
        members[f"{info}/CHANGES.txt"] = changes
    members[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*members, f"{info}/RECORD"])
    with zipfile.ZipFile(f"/app/wheelhouse/parcelcode-{version}-py3-none-any.whl", "w") as wheel:
        for name, content in members.items():
            wheel.writestr(zipfile.ZipInfo(name), content)
        if version == "1.8.0":
            wheel.extractall("/app/vendor")
