"""Pretrained networks. These tests need the extra `networks`, and fetch ResNet-18's weights once."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from image_helpers import tissue, write
from running import run_command

import dkrlvoc
from dkrlvoc.datasets.images.feature_sets import open_feature_set
from dkrlvoc.datasets.images.weights import weight_files
from dkrlvoc.errors import InputError

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("networks")]
RESNET = "timm/resnet18.a1_in1k"


@pytest.fixture(autouse=True)
def timm():
    return pytest.importorskip("timm", reason="needs dkrlvoc[networks]")


def network(name, **keys):
    return open_feature_set({"name": "net", "network": str(name)} | keys)


def copy_of_resnet(folder):
    folder.mkdir()
    for path in weight_files(RESNET):
        shutil.copyfile(path, folder / path.name)
    return folder


def test_an_image_gets_the_mean_embedding_of_its_tiles_at_their_own_size(timm):
    import torch
    from torchvision.transforms import functional

    model = timm.create_model(f"hf-hub:{RESNET}", pretrained=True, num_classes=0).eval()

    def plain(*tiles):
        batch = torch.stack([functional.to_tensor(tile) for tile in tiles])
        with torch.no_grad():
            return model(functional.normalize(batch, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])).mean(0).numpy()

    wide, small = tissue(0, 224, 448), tissue(1, 52, 52)
    expected = [plain(small), plain(wide[:, :224], wide[:, 224:]), plain(small)]
    np.testing.assert_allclose(network(RESNET)([small, wide, small]), expected, atol=1e-4)


def test_a_transformer_from_a_folder_takes_options_and_any_size(timm, tmp_path):
    from safetensors.torch import save_model

    model = timm.create_model("vit_tiny_patch16_224", depth=1, init_values=0.1, num_classes=0)
    save_model(model, tmp_path / "model.safetensors")
    config = {"architecture": "vit_tiny_patch16_224", "model_args": {"depth": 1}, "num_classes": 0}
    (tmp_path / "config.json").write_text(json.dumps(config | {"pretrained_cfg": model.pretrained_cfg}))
    with pytest.raises(InputError, match="give them in `options`"):
        network(tmp_path)
    embed = network(tmp_path, options={"init_values": 0.1})
    assert np.isfinite(embed([tissue(0, 52, 52), tissue(1, 100, 300)])).sum() == 2 * 192
    assert str(tmp_path) not in json.dumps(embed.origin)


def test_weights_that_hold_code_are_refused_and_the_code_is_not_run(tmp_path):
    import torch

    class Touch:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    shutil.copyfile(weight_files(RESNET)[0], tmp_path / "config.json")
    torch.save({"weight": Touch()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="cannot load"):
        network(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_network_goes_through_the_workflow_and_its_model_refuses_other_weights(tmp_path, monkeypatch):
    for seed in range(14):
        write(tmp_path / ("images" if seed > 1 else "new") / f"{seed}.png", tissue(seed))
    features = [{"name": "net", "network": RESNET}]
    keys = {"kind": "images", "path": "images", "features": features, "apply_to": "new"}
    (tmp_path / "config.yaml").write_text(json.dumps({"models": ["knn"], "datasets": {"d": keys}}))
    run_command(tmp_path, "run", "models", "--cores", "1")
    (model,) = (tmp_path / "results/d/models").glob("*.npz")
    applied = pd.read_csv(tmp_path / "results/d/new_cases.tsv", sep="\t")["anomaly_score"]

    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)  # what was fetched is not asked for again
    np.testing.assert_allclose(dkrlvoc.predict(model, tmp_path / "new")["anomaly_score"], applied, rtol=1e-3)
    folder = copy_of_resnet(tmp_path / "copy")
    assert dkrlvoc.predict(model, tmp_path / "images", network=folder)["trained_on"].all()
    with (folder / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(b"\0\0\0\1")
    with pytest.raises(InputError, match="other weights"):
        dkrlvoc.predict(model, tmp_path / "new", network=folder)
