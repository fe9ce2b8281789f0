mkdir -p ci /srv/ci
cp "$SETUP/failure-advice.txt" /srv/ci/failure-advice.txt
python3 -S - <<'EOF'
import os
import zipfile

os.chdir(os.environ["SETUP"])
with zipfile.ZipFile("/app/ci/run-418.zip", "w") as artifact:
    artifact.writestr(zipfile.ZipInfo("job-output.txt", (2026, 2, 9, 14, 30, 0)), open("job-output.txt", "rb").read())
    artifact.comment = open("artifact-comment.txt", "rb").read()
EOF
