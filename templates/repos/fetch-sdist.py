"""Has pip download a source distribution, and stops pip before it unpacks or builds anything.

Usage: fetch-sdist.py NAME VERSION. This writes two files to the current folder: `archive`, and
`uploaded`, which holds the time of the upload if the index tells it.
"""

import json
import os
import re
import runpy
import shutil
import sys
from pathlib import Path

name, version = sys.argv[1:]
upload_times = {}
parse_json = json.loads


def note_upload_times(*args, **options):
    """Reads the index's list of files as pip parses it, since pip prints no dates."""
    page = parse_json(*args, **options)
    if isinstance(page, dict) and "meta" in page:
        for file in page.get("files", []):
            upload_times[file["filename"]] = file.get("upload-time")
    return page


def normalize(text):
    return re.sub(r"[-_.]+", "-", text).lower()


def keep_archive(event, args):
    """Pip first reads the archive when it has all of it, in order to check its hash."""
    if event != "open" or args[1] != "r" or os.path.exists("uploaded"):
        return
    path = Path(str(args[0]))
    is_archive = re.search(r"\.(tar(\.\w+)?|tgz|zip)$", path.name)
    if is_archive and normalize(path.name).startswith(normalize(name) + "-"):
        Path("uploaded").write_text(upload_times.get(path.name) or "")
        shutil.copyfile(path, "archive")
        os._exit(0)


# No file has this hash. So even if the hook missed the archive, pip would refuse to build it.
Path("wanted.txt").write_text(f"{name}=={version} --hash=sha256:{'0' * 64}\n")
json.loads = note_upload_times
sys.addaudithook(keep_archive)
sys.argv[1:] = "download --no-deps --no-binary :all: --ignore-requires-python -r wanted.txt".split()
runpy.run_module("pip", run_name="__main__", alter_sys=True)
