import io
import os
import tarfile
import zipfile

SETUP = os.environ["SETUP"]
ISSUES = [("wave1", 1), ("wave2-final", 2), ("wave2-r2", 2), ("wave2-r3", 2)]


def read(path):
    with open(f"{SETUP}/{path}", "rb") as file:
        return file.read()


def tarball(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size, info.mtime = len(data), 1770000000
            tar.addfile(info, io.BytesIO(data))
    return packed.getvalue()


def dataset(issue, wave, region):
    households, contacts = "household,persons,cars,trips,weight\n", "household,email\n"
    for n in range(1, 13):
        key = f"W{wave}R{region}-{n:03}"
        weight = 0.6 + (n * 37 + issue * 11 + region * 5) % 90 / 100
        households += f"{key},{1 + n * region % 5},{(n + wave) % 3},{2 + (n * 7 + region) % 11},{weight:.2f}\n"
        contacts += f"{key},respondent-{wave}{region}{n:02}@example.test\n"
    codebook = (
        f"Wave {wave}, region R{region}, weighting run {40 + issue}\n"
        "persons  usual residents\ncars     cars and vans available\n"
        "trips    trips on the diary day\nweight   household weight\n"
    )
    return {
        f"R{region}/tables/households.csv": households.encode(),
        f"R{region}/docs/codebook.txt": codebook.encode(),
        f"R{region}/restricted/respondent-contacts.csv": contacts.encode(),
    }


bundle = {"travel-survey/DELIVERY.txt": read("bundle/DELIVERY.txt")}
for issue, (name, wave) in enumerate(ISSUES):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = read(f"comments/{name}.txt")
        for region in (1, 2, 3):
            archive.writestr(zipfile.ZipInfo(f"R{region}.tar.gz"), tarball(dataset(issue, wave, region)))
    bundle[f"travel-survey/waves/{name}.zip"] = packed.getvalue()

with open("/app/deliveries/travel-survey.tar.gz", "wb") as file:
    file.write(tarball(bundle))
