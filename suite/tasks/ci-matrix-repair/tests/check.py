"""With the runner, scripts and commands unchanged, the runner's plan decides what a run does."""
import re
import tomllib

runner = {"__name__": "runner"}
exec(open("ci/run").read(), runner)
jobs = tomllib.load(open("ci/pipeline.toml", "rb"))["jobs"]

assert {name: job["run"] for name, job in jobs.items()} == {
    "lint": ". scripts/lint.sh",
    "fonts": ". scripts/fonts.sh",
    "build": ". scripts/build.sh",
    "bundle": "cat packs/*.pack > bundle.txt",
}, "the jobs or their commands changed"

runner["in_order"](jobs)
needs = {name: set(job.get("needs", [])) for name, job in jobs.items()}
assert not needs["lint"] and not needs["fonts"], needs
assert needs["build"] == {"lint", "fonts"} and "build" in needs["bundle"], needs

built = sorted((cell["locale"], cell["display"]) for cell in runner["cells"](jobs["build"]))
every = [(locale, display) for locale in ("de", "en", "ja") for display in ("lcd", "oled", "segment")]
assert built == [pair for pair in every if pair != ("ja", "segment")], built
for name in ("lint", "fonts", "bundle"):
    assert len(runner["cells"](jobs[name])) == 1, f"{name} must run once"

cache = jobs["fonts"]["cache"]
assert cache["path"].removeprefix("./").rstrip("/") == "fonts", cache
hashed = {path.removeprefix("./") for path in re.findall(r"\{hash:([^}]+)\}", cache["key"])}
assert hashed == {"fonts.lock", "scripts/fonts.sh"}, hashed
assert [name for name in jobs if "cache" in jobs[name]] == ["fonts"], "only fonts is cached"
