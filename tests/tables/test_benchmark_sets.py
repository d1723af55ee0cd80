import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dkrlvoc.datasets.benchmark import loading as benchmark
from dkrlvoc.datasets.benchmark.catalogue import catalogue
from dkrlvoc.datasets.benchmark.kind import Benchmark
from dkrlvoc.errors import InputError

# Rows, targets and features in the paper, except that it counts 22 features for cardiotocography.
PUBLISHED = {
    "arrhythmia": (420, 183, 278),
    "biomed": (194, 67, 5),
    "breast_cancer": (699, 458, 9),
    "caesarian": (80, 34, 5),
    "cancer": (198, 151, 33),
    "cardiotocography": (2126, 176, 21),
    "colposcopy": (97, 82, 62),
    "cryotherapy": (90, 48, 6),
    "hepatitis": (155, 123, 19),
    "spect": (349, 254, 44),
    "survival": (306, 225, 3),
    "glass": (214, 76, 9),
    "ionosphere": (351, 126, 34),
    "iris": (150, 50, 4),
    "epileptic": (4600, 2300, 178),
    "thyroid": (3772, 3488, 21),
    "optdigits": (5620, 5620, 64),
}
MISSING = {"cancer": 4, "hepatitis": 167}
PATIENTS = {"epileptic": 200, "spect": 267}
MADE_UP_CAESARIAN = "@relation made_up\n@data\n" + "".join(f"{20 + n},1,0,2,0,{int(n >= 34)}\n" for n in range(80))


def targets(entry):
    return entry["target"] if isinstance(entry["target"], list) else [entry["target"]]


@pytest.fixture
def mirror(tmp_path):
    """A folder served on this machine, and the keys that download from it."""
    folder = tmp_path / "served"
    (folder / "00472").mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, {"download_url": f"http://127.0.0.1:{server.server_port}/", "download_dir": tmp_path / "cache"}
        server.shutdown()


def test_the_catalogue_names_only_labels_that_it_has():
    assert list(catalogue()) == list(PUBLISHED)
    for entry in catalogue().values():
        assert {*targets(entry), entry["healthy"]} - {None} <= set(entry["counts"])


@pytest.mark.parametrize("name", PUBLISHED)
def test_each_set_has_the_published_counts(real_data, name):
    source = Benchmark.from_dict({"name": name, "path": real_data / "uci"})
    cohort = benchmark.load(source, [])
    labels, values = cohort.samples["label"], cohort.features["all"]
    assert (len(values), labels.isin(targets(catalogue()[name])).sum(), values.shape[1]) == PUBLISHED[name]
    assert values.isna().sum().sum() == MISSING.get(name, 0)
    assert benchmark.survey(source).labels == labels.value_counts().to_dict()
    if name in PATIENTS:
        assert cohort.samples["group"].nunique() == PATIENTS[name]


@pytest.mark.parametrize("name", ["breast_cancer", "ionosphere"])
def test_values_are_those_of_the_authors_copy(real_data, name):
    ours = benchmark.load(Benchmark.from_dict({"name": name, "path": real_data / "uci"}), []).features["all"]
    lines = (real_data / "published_splits" / f"{name}.csv").read_text().splitlines()[1:]
    assert sorted(ours.to_numpy().tolist()) == sorted([float(cell) for cell in line.split(",")[:-2]] for line in lines)


def test_a_set_is_surveyed_then_downloaded_once(mirror):
    folder, keys = mirror
    source = Benchmark.from_dict({"name": "caesarian", **keys})
    assert benchmark.survey(source).labels == {"no_caesarian": 34, "caesarian": 46}
    served = folder / "00472" / "caesarian.csv.arff"
    served.write_text(MADE_UP_CAESARIAN)
    source.fetch()
    served.unlink()
    source.fetch()
    assert benchmark.load(source, []).features["all"]["age"].tolist() == list(range(20, 100))


def test_only_the_wanted_member_leaves_an_archive(mirror):
    folder, keys = mirror
    with zipfile.ZipFile(folder / "quality+assessment+of+digital+colposcopies.zip", "w") as archive:
        archive.writestr("Quality Assessment/hinselmann.csv", "wanted")
        archive.writestr("Quality Assessment/green.csv", "other")
    source = Benchmark.from_dict({"name": "colposcopy", **keys})
    source.fetch()
    assert list(keys["download_dir"].rglob("*.csv")) == source.files()
    assert source.files()[0].read_text() == "wanted"


@pytest.mark.parametrize(("name", "message"), [("iris", "SHA256"), ("glass", "404")])
def test_a_failed_download_leaves_no_file(mirror, name, message):
    folder, keys = mirror
    (folder / "iris").mkdir()
    (folder / "iris" / "iris.data").write_text("changed")
    with pytest.raises(InputError, match=rf"{message}(.|\n)*`path`"):
        Benchmark(name=name, **keys).fetch()
    assert not list((keys["download_dir"] / name).glob("*"))


@pytest.mark.parametrize("text", [MADE_UP_CAESARIAN[:-40], MADE_UP_CAESARIAN.replace("21,", "x,"), "<html>", ""])
def test_a_file_that_is_not_the_original_is_refused(tmp_path, text):
    (tmp_path / "caesarian.csv.arff").write_text(text)
    with pytest.raises(InputError, match="not the published"):
        benchmark.load(Benchmark.from_dict({"name": "caesarian", "path": tmp_path}), [])


@pytest.mark.parametrize(
    ("name", "local", "message"),
    [("irs", False, "Did you mean 'iris'"), ("epileptic", False, "no public download"), ("iris", True, r"iris\.data")],
)
def test_a_set_that_cannot_be_had_fails_in_the_survey(tmp_path, name, local, message):
    with pytest.raises(InputError, match=message):
        benchmark.survey(Benchmark.from_dict({"name": name, "path" if local else "download_dir": tmp_path}))
