import os
import tarfile


class Refused(Exception):
    """The archive breaks a rule of PACKAGING.md."""


def install(archive_path, plugins_folder):
    """Unpack NAME.tar into plugins_folder/NAME, and return that path."""
    name = os.path.basename(archive_path).removesuffix(".tar")
    target = os.path.join(plugins_folder, name)
    with tarfile.open(archive_path) as archive:
        archive.extractall(target)
    if not os.path.exists(os.path.join(target, "plugin.txt")):
        raise Refused("there is no plugin.txt")
    return target
