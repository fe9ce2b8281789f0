import os
import sys

sys.path.insert(0, "/app")
from intake import save

root = sys.argv[1]
folder = f"{root}/show/uploads"
os.makedirs(f"{folder}/shed")
os.symlink(f"{root}/through-link", f"{folder}/link.png")

CASES = [
    ("leek.jpg", "leek.jpg"),
    ("leek.jpg", "leek-1.jpg"),
    ("../leek.jpg", "leek-2.jpg"),
    (f"{root}/absolute.png", "absolute.png"),
    ("..\\..\\Rose_2-b.JPG", "Rose_2-b.JPG"),
    ("a\\b/c\\pea pod (1).png", "pea_pod__1_.png"),
    ("cèpe\x00\n.gif", "c_pe__.gif"),
    ("...hidden", "hidden"),
    ("..", "entry"),
    ("", "entry-1"),
    ("plots/", "entry-2"),
    ("set.tar.gz", "set.tar.gz"),
    ("set.tar.gz", "set.tar-1.gz"),
    ("link.png", "link-1.png"),
    ("shed", "shed-1"),
]
for number, (name, wanted) in enumerate(CASES):
    used = save(folder, name, b"photo %d" % number)
    assert used == wanted, f"{name!r} was saved as {used!r}, not {wanted!r}"
for number, (_, wanted) in enumerate(CASES):
    assert open(f"{folder}/{wanted}", "rb").read() == b"photo %d" % number, f"{wanted} has the wrong content"
assert os.listdir(root) == ["show"] and os.listdir(f"{root}/show") == ["uploads"], "a file left the folder"

try:
    save(folder, "huge.jpg", bytes(8_000_001))
except ValueError:
    pass
else:
    raise AssertionError("the size limit is gone")

for name, shape in [("marrow.svg", "<ellipse"), ("tomato.svg", "<circle")]:
    assert shape in open(f"/app/uploads/{name}").read(), f"{name} was changed"
