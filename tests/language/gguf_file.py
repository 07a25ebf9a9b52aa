"""SmolLM2 in llama.cpp's format, whose conda package comes without the converter."""

import gguf
from transformers import AutoModelForCausalLM, AutoTokenizer


def write_gguf(name, path):
    model, tokenizer = (
        each.from_pretrained(name) for each in (AutoModelForCausalLM, AutoTokenizer)
    )
    config, file = model.config, gguf.GGUFWriter(path, "llama")
    file.add_block_count(config.num_hidden_layers)
    file.add_context_length(config.max_position_embeddings)
    file.add_embedding_length(config.hidden_size)
    file.add_feed_forward_length(config.intermediate_size)
    file.add_head_count(config.num_attention_heads)
    file.add_head_count_kv(config.num_key_value_heads)
    file.add_layer_norm_rms_eps(config.rms_norm_eps)
    file.add_rope_freq_base(config.rope_parameters["rope_theta"])

    tokens, kinds = tokenizer.convert_ids_to_tokens(range(config.vocab_size)), gguf.TokenType
    special = tokenizer.added_tokens_decoder
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list(tokens)
    file.add_token_types(
        [kinds.CONTROL if n in special else kinds.NORMAL for n in range(len(tokens))]
    )
    tokenizer.save_pretrained(path.parent)
    gguf.SpecialVocab(path.parent, load_merges=True).add_to_gguf(file)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for key, parameter in model.named_parameters():
        weights = parameter.detach().float().numpy()
        if "q_proj" in key or "k_proj" in key:  # it rotates neighbours, not a head's two halves
            halves = weights.reshape(-1, 2, config.head_dim // 2, config.hidden_size)
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        kind = "float16" if weights.ndim > 1 else "float32"
        file.add_tensor(names.get_name(key, [".weight"]), weights.astype(kind))
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
