import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dkrlvoc.datasets.images.breakhis_download import download
from dkrlvoc.errors import InputError

IMAGE = "BreaKHis_v1/400X/SOB_B_A-14-22549AB-400-001.png"


def archive(*names, link=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as members:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = 6
            members.addfile(member, io.BytesIO(b"pixels"))
        if link:
            member = tarfile.TarInfo("link")
            member.type, member.linkname = tarfile.SYMTYPE, link
            members.addfile(member)
    return buffer.getvalue()


@pytest.fixture
def serving(tmp_path, monkeypatch):
    """Serve bytes on 127.0.0.1, and return the arguments that download them into tmp_path/data/breakhis."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (served := tmp_path / "served").mkdir()

    def serve(data):
        (served / "a.tar.gz").write_bytes(data)
        return {
            "path": str(tmp_path / "data" / "breakhis"),
            "url": f"http://127.0.0.1:{server.server_port}/a.tar.gz",
            "sha256": hashlib.sha256(data).hexdigest(),
        }

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield serve
        server.shutdown()


@pytest.mark.parametrize("folder_exists", [False, True])
def test_the_archive_is_fetched_once_and_only_its_files_remain(serving, tmp_path, folder_exists):
    spec, folder = serving(archive(IMAGE)), tmp_path / "data" / "breakhis"
    if folder_exists:
        folder.mkdir(parents=True)
    download(**spec)
    (tmp_path / "served" / "a.tar.gz").unlink()
    download(**spec)
    assert (folder / IMAGE).read_bytes() == b"pixels"
    assert list(folder.parent.iterdir()) == [folder]


def test_a_users_files_are_left_alone(serving, tmp_path):
    (folder := tmp_path / "data" / "breakhis").mkdir(parents=True)
    (folder / "mine.txt").touch()
    with pytest.raises(InputError, match="overwrites nothing"):
        download(**serving(archive(IMAGE)))
    assert list(folder.iterdir()) == [folder / "mine.txt"]


def test_a_wrong_checksum_unpacks_nothing(serving, tmp_path):
    with pytest.raises(InputError, match="SHA256"):
        download(**serving(archive(IMAGE)) | {"sha256": "0" * 64})
    assert not (tmp_path / "data" / "breakhis").exists()


@pytest.mark.parametrize(
    "build, message",
    [
        (lambda outside: archive(IMAGE, "../../../outside"), "refused"),
        (lambda outside: archive(IMAGE, link=outside), "refused"),
        (lambda outside: archive("readme.txt"), "holds no BreakHis image"),
        (lambda outside: b"<html>Moved</html>", "Could not unpack"),
    ],
)
def test_a_bad_archive_leaves_nothing_unpacked(serving, tmp_path, build, message):
    with pytest.raises(InputError, match=message):
        download(**serving(build(str(tmp_path / "data" / "outside"))))
    assert [path.name for path in (tmp_path / "data").rglob("*")] == [".breakhis.download", "BreaKHis_v1.tar.gz"]


def test_an_entry_with_a_full_path_stays_inside_the_folder(serving, tmp_path):
    download(**serving(archive(IMAGE, str(tmp_path / "outside"))))
    assert [path.is_relative_to(tmp_path / "data" / "breakhis") for path in tmp_path.rglob("outside")] == [True]
