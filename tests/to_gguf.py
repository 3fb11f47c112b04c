"""Write a Llama checkpoint with SmolLM's tokenizer as GGUF: `python tests/to_gguf.py FOLDER FILE`.

llama.cpp's own converter is a script in its repository, which its packages leave out.
"""

import json
import sys
from pathlib import Path

import gguf
from safetensors.torch import load_file


def write_gguf(folder: Path, output: Path) -> None:
    def read(name):
        return json.loads((folder / name).read_bytes())

    config = read("config.json")
    heads, groups = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(groups)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])

    tokenizer, template = read("tokenizer.json"), folder / "chat_template.jinja"
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {each["content"] for each in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens]
    )
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(
        template.read_text()
        if template.exists()
        else read("tokenizer_config.json")["chat_template"]
    )

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for path in sorted(folder.glob("model*.safetensors")):
        for name, weight in load_file(path).items():
            if rotated := {"q_proj": heads, "k_proj": groups}.get(name.split(".")[-2]):
                # transformers rotates a head's two halves, and llama.cpp its neighbouring pairs.
                weight = weight.unflatten(0, (rotated, 2, -1)).transpose(1, 2).flatten(0, 2)
            stored = weight.half() if weight.ndim == 2 else weight.float()
            writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    write_gguf(*map(Path, sys.argv[1:]))
