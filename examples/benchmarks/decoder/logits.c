// Runs llama.cpp on some tokens, one at a time, and writes every step's logits as floats.
#include <llama.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count < 4) return fputs("usage: logits MODEL OUTPUT TOKEN...\n", stderr), 2;
    llama_backend_init();
    struct llama_model *model = llama_model_load_from_file(words[1], llama_model_default_params());
    FILE *out = fopen(words[2], "wb");
    if (!model || !out) return 1;
    struct llama_context *context = llama_init_from_model(model, llama_context_default_params());
    size_t vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(model));
    for (int i = 3; i < count; i++) {
        llama_token token = atoi(words[i]);
        if (llama_decode(context, llama_batch_get_one(&token, 1)) != 0) return 1;
        fwrite(llama_get_logits_ith(context, -1), sizeof(float), vocabulary, out);
    }
    return fclose(out);
}
