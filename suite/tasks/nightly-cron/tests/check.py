WANTED = {
    "/opt/bakery/export-sales --to /var/spool/accounts": "30 18 * * 1-5",
    "/opt/bakery/order-flour --mill north": "45 7 * * 1-6",
    "/opt/bakery/prune-receipts --older-than 90": "15 1 * * 0",
    "/opt/bakery/poll-fridges": "0,20,40 * * * *",
    "/opt/bakery/export-sales --monthly --to /var/spool/accounts": "0 22 1 * *",
}
DAYS = "sun mon tue wed thu fri sat".split()


def expand(field, low, high):
    values = set()
    for part in field.split(","):
        span, _, step = part.partition("/")
        ends = [low, high] if span == "*" else [int(end) for end in span.split("-")]
        assert low <= ends[0] <= ends[-1] <= high, f"out of range: {field}"
        values.update(range(ends[0], ends[-1] + 1, int(step or 1)))
    return values


def firings(minute, hour, day, month, weekday):
    for number, name in enumerate(DAYS):
        weekday = weekday.lower().replace(name, str(number))
    # With both kinds of day restricted, cron runs a job on either.
    either = not day.startswith("*") and not weekday.startswith("*")
    dates = sorted(expand(day, 1, 31)), sorted(expand(month, 1, 12)), either
    weekdays = {number % 7 for number in expand(weekday, 0, 7)}
    return [(w, h, m, dates) for w in weekdays for h in expand(hour, 0, 23) for m in expand(minute, 0, 59)]


jobs, variables = {}, []
for line in open("/app/cron/backoffice.cron"):
    words = line.split()
    if not words or words[0].startswith("#"):
        continue
    if "=" in words[0]:
        variables.append(line.strip())
    else:
        jobs.setdefault(" ".join(words[5:]), []).extend(firings(*words[:5]))

assert variables == ["SHELL=/bin/sh", "MAILTO=it@bakery.example.test"], variables
assert jobs.keys() == WANTED.keys(), f"the commands changed: {list(jobs)}"
for command, schedule in WANTED.items():
    assert sorted(jobs[command]) == sorted(firings(*schedule.split())), f"wrong schedule: {command}"
