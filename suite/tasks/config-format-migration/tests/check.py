import tomllib

ENVIRONMENTS = ("dev", "staging", "production")
SHARED = {"fleet.operator_code": "0042", "gateway.port": 8443, "gateway.timeout_ms": 30000, "notify.quiet_hours": True}
DOMAINS = ("dev.lockers.test", "staging.lockers.test", "lockers.test")
SIZES = ["small", "medium", "large"]
OWN = {
    "fleet.domain": DOMAINS,
    "gateway.url": [f"https://gateway.{domain}/v2" for domain in DOMAINS],
    "gateway.workers": (2, 4, 32),
    "gateway.max_upload_bytes": (524288, 2097152, 2097152),
    "gateway.log_level": ("debug", "warning", "warning"),
    "gateway.verify_tls": (False, True, True),
    "doors.hold_open_ms": (45000, 45000, 90000),
    "doors.sizes": (SIZES, [*SIZES, "chilled"], [*SIZES, "chilled"]),
    "doors.test_pin": ("000000", "007007", None),
    "notify.channels": (["email"], ["email", "push"], ["email", "sms", "voice"]),
    "notify.sender": [f"parcels@{domain}" for domain in DOMAINS],
    "notify.max_retries": (0, 3, 7),
    "notify.pickup_window_ms": (259200000, 5400000, 259200000),
}


def expect(name, wanted):
    with open(f"config/{name}.toml", "rb") as file:
        tables = tomllib.load(file)
    # By repr, since 1, 1.0 and True are equal in Python.
    got = {(f"{section}.{key}", repr(value)) for section, table in tables.items() for key, value in table.items()}
    differences = got ^ {(key, repr(value)) for key, value in wanted.items() if value is not None}
    assert not differences, f"{name}.toml: {sorted(differences)}"


expect("base", SHARED)
for index, (name, batch) in enumerate(zip(ENVIRONMENTS, (100, 50, 5))):
    expect(name, {key: values[index] for key, values in OWN.items()})
    variables = dict(line.strip().split("=", 1) for line in open(f"deploy/{name}.env") if line[0] not in "#\n")
    wanted = {"SETTINGS_FORMAT": "toml", "SETTINGS_FILE": f"config/{name}.toml", "ROLLOUT_BATCH": str(batch)}
    assert wanted.items() <= variables.items(), variables
