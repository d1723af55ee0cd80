"""Large images and slides, from their files to tiles, maps and pages."""

import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from image_helpers import write
from made_up import model_of, read_study, spec_of
from PIL import Image
from slide_files import GLASS, LABEL, tissue, write_ome, write_svs

from dkrlvoc import InputError, adapt, patient_summary, predict
from dkrlvoc.datasets.images import extraction, large, reader
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.tsv import read_tsv

TILE = 64


def section(seed, planted=False):
    """Seven rows of nine tiles, and a column of glass on the left. The planted block is three by three."""
    rgb = tissue(7 * TILE, 10 * TILE, seed)
    rgb[:, :TILE] = GLASS
    if planted:
        rgb[TILE : 4 * TILE, 5 * TILE : 8 * TILE] = tissue(3 * TILE, 3 * TILE, seed, grain=8)
    return rgb


def images(folder, **keys):
    return spec_of({"kind": "images", "path": str(folder), "features": ["stain"], **keys})


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    for number in range(12):
        write_svs(folder / f"{number}.svs", tissue(2 * TILE, 2 * TILE, 100 + number))
    spec = images(folder, tile=TILE)
    return read_study(spec), spec


@pytest.fixture(scope="module")
def model(study):
    return model_of(*study)


def test_training_tiles_keep_their_patient_and_their_place(study):
    cohort = study[0].cohort
    assert cohort.samples.groupby("group").size().to_dict() == {f"{number}.svs": 4 for number in range(12)}
    assert (cohort.recipe["size"], cohort.recipe["microns_per_pixel"]) == ([TILE, TILE], 0.5)
    source = cohort.samples.set_index("sample").loc["3.svs@64,0", "source"]
    assert (large.read_place(source) == tissue(2 * TILE, 2 * TILE, 103)[:TILE, TILE:]).all()


def test_the_methods_text_is_told_of_the_tiles(study):
    facts = source_of(study[1]).facts(study[0].cohort)
    assert "tiles of 64 × 64 pixels. Each tile that was at least 50% tissue" in facts.description
    assert (facts.unit, facts.cut_from, study[0].cohort.recipe["unit"]) == ("tile", "image", "tile")


def test_training_slides_need_a_tile_size_and_one_resolution(tmp_path):
    write_svs(tmp_path / "a.svs", tissue(128, 128))
    write_svs(tmp_path / "b.svs", tissue(256, 256), microns=0.25)
    with pytest.raises(InputError, match=r"a\.svs is a whole slide"):
        reader.survey(source_of(images(tmp_path)))
    with pytest.raises(InputError, match=r"b\.svs has pixels of 0.25 µm"):
        reader.survey(source_of(images(tmp_path, tile=TILE)))
    spec = images(tmp_path, tile={"size": TILE, "microns_per_pixel": 0.5})
    assert reader.survey(source_of(spec)).labels == {"target": 8}
    assert "b.svs@128,128" in set(read_study(spec).cohort.samples["sample"])


def test_a_planted_block_is_found_at_its_coordinates(model, tmp_path):
    (cases := tmp_path / "cases").mkdir()
    write_svs(cases / "ill.svs", section(1, planted=True))
    write_svs(cases / "well.svs", section(2))
    write(cases / "tile.png", tissue(TILE, TILE, 3))
    scored = predict(model, cases, output=tmp_path / "scores.tsv").set_index("sample")
    assert scored.loc[["ill.svs", "well.svs"], "flagged"].tolist() == [True, False]
    assert scored["n_tiles"].fillna(0).to_dict() == {"ill.svs": 63, "tile.png": 0, "well.svs": 63}
    assert scored["calibrated"].to_dict() == {"ill.svs": False, "tile.png": True, "well.svs": False}
    assert "whole image is not calibrated" in scored.loc["well.svs", "reason"]

    tiles = read_tsv(tmp_path / "scores.tiles.tsv").query("sample == 'ill.svs'")
    assert scored.loc["ill.svs", "share_flagged"] == tiles["flagged"].mean()
    planted = {(x * TILE, y * TILE) for x in (5, 6, 7) for y in (1, 2, 3)}
    assert set(tiles.nlargest(9, "anomaly_score")[["x", "y"]].itertuples(index=False, name=None)) == planted

    collection = json.loads((tmp_path / "scores.tiles/ill.svs.geojson").read_text())
    assert (collection["type"], len(collection["features"])) == ("FeatureCollection", 63)
    ring = [[320, 64], [384, 64], [384, 128], [320, 128], [320, 64]]
    (found,) = (one for one in collection["features"] if one["geometry"] == {"type": "Polygon", "coordinates": [ring]})
    assert found["properties"]["objectType"] == "tile"
    assert found["properties"]["classification"]["name"] == "Flagged"
    assert found["properties"]["measurements"]["p_value"] == pytest.approx(1 / 49)


def test_a_finer_slide_is_cut_at_the_models_resolution_in_its_own_pixels(model, tmp_path):
    finer = np.asarray(Image.fromarray(section(1, planted=True)).resize((20 * TILE, 14 * TILE), Image.LANCZOS))
    predict(model, write_ome(tmp_path / "a.ome.tif", finer, microns=0.25), output=tmp_path / "scores.tsv")
    worst = read_tsv(tmp_path / "scores.tiles.tsv").nlargest(9, "anomaly_score")
    assert (set(worst["x"]), set(worst["y"]), set(worst["width"])) == ({640, 768, 896}, {128, 256, 384}, {128})


def test_one_slides_focus_flags_a_patient_with_many_slides(model, tmp_path):
    (cases := tmp_path / "cases").mkdir()
    for seed in range(3):
        write(cases / f"{seed}.png", section(seed, planted=not seed))
    (tmp_path / "sheet.csv").write_text("file,patient\n0.png,P\n1.png,P\n2.png,P\n")
    scored = predict(model, cases, sheet=tmp_path / "sheet.csv")
    assert scored["reason"].str.contains("its file gives no resolution").all()
    (patient,) = patient_summary(scored).itertuples()
    assert (patient.n_flagged, patient.flagged, patient.calibrated) == (1, True, False)
    assert patient.patient_p_value == pytest.approx(3 * scored["p_value"].min())


def test_no_output_shows_a_slides_label(model, tmp_path):
    slide = write_svs(tmp_path / "a.svs", section(1, planted=True))
    (out := tmp_path / "out").mkdir()
    predict(model, slide, output=out / "scores.tsv", report=out / "page.html")
    assert not any("Secret" in path.read_text() for path in out.rglob("*.*") if path.is_file())
    found = re.findall(r"data:image/\w+;base64,([\w+/=]+)", (out / "page.html").read_text())
    pictures = [np.asarray(Image.open(io.BytesIO(base64.b64decode(one))).convert("RGB"), dtype=int) for one in found]
    assert len(pictures) == 10
    assert min(np.abs(picture - LABEL).sum(axis=2).min() for picture in pictures) > 100


def test_bad_slides_have_their_reasons_and_the_others_their_scores(model, tmp_path):
    write_svs(tmp_path / "good.svs", section(1))
    write_svs(tmp_path / "glass.svs", np.full((256, 256, 3), GLASS, dtype=np.uint8))
    (tmp_path / "cut.svs").write_bytes((tmp_path / "good.svs").read_bytes()[:20_000])
    (tmp_path / "empty.ndpi").touch()
    reasons = predict(model, tmp_path).set_index("sample").query("status == 'excluded'")["reason"]
    assert list(reasons.index) == ["cut.svs", "empty.ndpi", "glass.svs"]
    assert reasons[:2].str.contains("damaged").all()
    assert "no tissue" in reasons["glass.svs"]
    old = replace(model, recipe={key: value for key, value in model.recipe.items() if key != "size"})
    with pytest.raises(InputError, match="too old"):
        predict(old, tmp_path / "good.svs")


def test_earlier_tiles_are_cleared_and_a_users_map_is_kept(model, tmp_path):
    slide, output = write(tmp_path / "a.png", section(1)), tmp_path / "scores.tsv"
    predict(model, slide, output=output)
    predict(model, write(tmp_path / "b.png", tissue(TILE, TILE)), output=output)
    assert read_tsv(tmp_path / "scores.tiles.tsv").empty
    (tmp_path / "scores.tiles/a.png.geojson").write_text(mine := '{"type": "FeatureCollection", "features": []}')
    with pytest.raises(InputError, match="no earlier map"):
        predict(model, slide, output=output)
    assert (tmp_path / "scores.tiles/a.png.geojson").read_text() == mine


def test_slides_adapt_a_model_by_their_tiles(model, tmp_path):
    (controls := tmp_path / "controls").mkdir()
    for seed in range(12):
        write_svs(controls / f"{seed}.svs", tissue(2 * TILE, 2 * TILE, 200 + seed) // 4 * 3)
    darker = write_svs(tmp_path / "new.svs", tissue(6 * TILE, 6 * TILE, 7) // 4 * 3)
    adapted = adapt(model, controls)
    assert len(adapted.held_out_scores) == 48
    assert predict(model, darker)["share_flagged"].item() == 1
    assert predict(adapted, darker)["share_flagged"].item() < 0.3


@pytest.mark.slow
def test_processes_give_what_threads_give(model, tmp_path, monkeypatch):
    slide = write_svs(tmp_path / "a.svs", section(1, planted=True))
    in_threads = predict(model, slide)
    monkeypatch.setattr(extraction, "PICTURES_A_PROCESS", 1)
    assert predict(model, slide).equals(in_threads)


def test_the_real_slide_goes_from_file_to_map(model, real_data, tmp_path):
    coarse = replace(model, recipe=model.recipe | {"microns_per_pixel": 2.0})
    predict(coarse, real_data / "slides", output=tmp_path / "scores.tsv", report=tmp_path / "page.html")
    tiles = read_tsv(tmp_path / "scores.tiles.tsv")
    assert set(tiles["width"]) == {257}
    # Its one section runs down the middle.
    assert 25 < len(tiles) < 50 and tiles["x"].between(500, 1600).all()
    assert "of its tissue is flagged" in (tmp_path / "page.html").read_text()
