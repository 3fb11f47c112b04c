"""The trained judge, ready to score."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from transformers import AutoModelForSequenceClassification

from ctxrewrite.models.adapters import Adapter
from ctxrewrite.models.batches import map_in_batches
from ctxrewrite.models.calibration import CALIBRATION_PAIRS
from ctxrewrite.models.hardware import for_generation
from ctxrewrite.models.hub import Checkpoint
from ctxrewrite.models.judge_inputs import JudgeInput, JudgeTokenizer
from ctxrewrite.models.judge_network import HEADS, HEADS_FILE, JudgeNetwork
from ctxrewrite.models.loading import load_config, load_model, load_tokenizer
from ctxrewrite.models.swapping import use_kernels


class Judge:
    def __init__(self, base: Checkpoint, device: str, fast: bool, adapter: Adapter) -> None:
        config = load_config(base)
        # Like a generator, and unlike the paper's metrics, it bears weights of 7 bits.
        self._hardware = hardware = for_generation(device, fast)
        self.tokenizer = JudgeTokenizer(load_tokenizer(base, config))
        self.settings: dict[str, object] = {
            "judge": f"{base}+{adapter.revision}",
            "arithmetic": hardware.arithmetic,
        }
        model = load_model(
            AutoModelForSequenceClassification, base, config, torch.float32, "the judge's base"
        )
        model = adapter.attached_to(model).merge_and_unload().to(hardware.device, hardware.dtype)
        heads = load_file(adapter.folder / HEADS_FILE)
        self._network = JudgeNetwork(
            model, {name: each.to(hardware.device, hardware.dtype) for name, each in heads.items()}
        )
        use_kernels(model.deberta.encoder.layer, hardware)
        if hardware.arithmetic == "int8":
            together, alone = self.tokenizer.together, self.tokenizer.alone
            sample = [together(one, other, "formal", other) for one, other in CALIBRATION_PAIRS]
            with torch.inference_mode():
                self._network(sample + [alone(text) for text, _ in CALIBRATION_PAIRS])

    @torch.inference_mode()
    def predict(self, inputs: Sequence[JudgeInput]) -> list[dict[str, float]]:
        """For each input, each head's probability."""

        def run(batch: list[JudgeInput]) -> list[dict[str, float]]:
            rows = self._network(batch).float().sigmoid().tolist()
            return [dict(zip(HEADS, row, strict=True)) for row in rows]

        return map_in_batches(run, inputs, self._hardware.batch_tokens)
