mkdir -p /srv/fleet
cp "$SETUP/rejected.txt" /srv/fleet/
python3 -IS - "$SETUP" <<'PY'
import os, sys, zipfile

os.chdir(sys.argv[1])
with zipfile.ZipFile("/app/legacy/production-hotfixes.zip", "w", zipfile.ZIP_DEFLATED) as bundle:
    bundle.comment = open("bundle-comment.txt", "rb").read()
    for name in sorted(os.listdir("hotfix")):
        bundle.writestr(zipfile.ZipInfo(name), open(f"hotfix/{name}", "rb").read(), zipfile.ZIP_DEFLATED)
PY
