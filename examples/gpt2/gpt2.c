/* Generates text with GPT-2 and a cache of keys and values. It has no kernel of its own, and reads back one number
 * for each token.
 *
 *     gpt2 MODEL_FILE NEW_TOKENS [LOGITS_FILE]
 *
 * export.py writes the model, with its prompt. LOGITS_FILE gets the floats from which each new token was chosen. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <time.h>

#include "../check.h"

#define RUN(routine, ...) CHECK(halfcl_tensor_##routine(h, __VA_ARGS__, 0, NULL, NULL))

enum { MAX_LAYERS = 48 };

/* A layer norm's gain and bias, or a linear layer's weights and bias. */
typedef struct {
    halfcl_tensor weights, bias;
} Pair;

typedef struct {
    Pair norm_1, attention_in, attention_out, norm_2, up, down;
    /* For each position, its query, key and value. */
    halfcl_tensor cache;
} Layer;

static halfcl_handle h;
static size_t layer_count, heads, width, vocabulary, context;
static Layer layers[MAX_LAYERS];
static Pair last_norm;
static halfcl_tensor words, positions, tokens, state, normal, hidden, scores, causal, logits;

static void require(int condition, const char *cause) {
    if (!condition) fprintf(stderr, "gpt2: %s\n", cause), exit(EXIT_FAILURE);
}

static halfcl_tensor new_matrix(halfcl_type type, size_t rows, size_t columns, const void *contents) {
    cl_mem buffer = new_buffer(halfcl_context(h), rows * columns * (type == HALFCL_F16 ? 2 : 4), contents);
    return halfcl_dense(buffer, 0, type, 2, (size_t[]){rows, columns});
}

static void *read_items(FILE *file, size_t count, size_t size) {
    void *items = malloc(count * size + 1);
    require(items && fread(items, size, count, file) == count, "the model file is too short");
    return items;
}

static halfcl_tensor read_matrix(FILE *file, size_t rows, size_t columns) {
    void *halves = read_items(file, rows * columns, sizeof(cl_half));
    halfcl_tensor matrix = new_matrix(HALFCL_F16, rows, columns, halves);
    free(halves);
    return matrix;
}

static Pair read_pair(FILE *file, size_t rows, size_t columns, size_t biases) {
    halfcl_tensor weights = read_matrix(file, rows, columns);
    return (Pair){weights, read_matrix(file, 1, biases)};
}

/* Views cost nothing: they only change the description. */
static halfcl_tensor slice(halfcl_tensor x, int axis, size_t first, size_t count) {
    x.offset += first * x.strides[axis];
    x.shape[axis] = count;
    return x;
}

static halfcl_tensor transposed(halfcl_tensor x) {
    const halfcl_tensor given = x;
    const uint32_t last = x.rank - 1;
    x.shape[last] = given.shape[last - 1], x.strides[last] = given.strides[last - 1];
    x.shape[last - 1] = given.shape[last], x.strides[last - 1] = given.strides[last];
    return x;
}

/* The part-th `width` columns of a matrix, as one matrix for each head. */
static halfcl_tensor by_head(halfcl_tensor x, size_t part) {
    const size_t size = width / heads;
    return (halfcl_tensor){x.buffer, x.offset + part * width,   x.type,
                           3,        {heads, x.shape[0], size}, {size, x.strides[0], 1}};
}

static void normalize(Pair norm, halfcl_tensor x, halfcl_tensor y) {
    RUN(normalize, HALFCL_NORM_LAYER, 1 << 1, 1e-5f, &x, &norm.weights, &norm.bias, &y);
}

/* y = activation(x weights^T + bias + residual), in one launch. */
static void linear(Pair layer, halfcl_tensor x, const halfcl_tensor *residual, halfcl_unary_op activation,
                   halfcl_tensor y) {
    const halfcl_tensor weights = transposed(layer.weights);
    RUN(matmul, 1.0f, &x, &weights, &layer.bias, 1.0f, residual, activation, &y);
}

/* The positions from `first` on attend to the `seen` positions in the cache. */
static void attend(halfcl_tensor cache, size_t first, size_t seen, halfcl_tensor y) {
    const size_t count = seen - first;
    const halfcl_tensor queries = by_head(slice(cache, 0, first, count), 0), mixed = by_head(y, 0);
    const halfcl_tensor keys = transposed(by_head(slice(cache, 0, 0, seen), 1)),
                        values = by_head(slice(cache, 0, 0, seen), 2);
    const halfcl_tensor weights = halfcl_dense(scores.buffer, 0, HALFCL_F16, 3, (size_t[]){heads, count, seen});
    /* Each row of the mask starts one element earlier in a vector of zeros and then minus infinities. */
    const halfcl_tensor mask = {causal.buffer, context - 1 - first, HALFCL_F16, 2, {count, seen}, {-1, 1}};
    RUN(matmul, 1 / sqrtf(width / heads), &queries, &keys, NULL, 0.0f, NULL, 0, &weights);
    RUN(softmax, 2, 1.0f, &weights, &mask, &weights);
    RUN(matmul, 1.0f, &weights, &values, NULL, 0.0f, NULL, 0, &mixed);
}

/* Reads `count` tokens from position `first` on, and appends the likeliest next one. */
static uint32_t next_token(size_t first, size_t count) {
    const halfcl_tensor x = slice(state, 0, 0, count), y = slice(normal, 0, 0, count),
                        wide = slice(hidden, 0, 0, count);
    const halfcl_tensor read = halfcl_dense(tokens.buffer, first, HALFCL_U32, 1, &count),
                        places = slice(positions, 0, first, count);
    RUN(gather, 0, &words, &read, &x);
    RUN(binary, HALFCL_BINARY_ADD, &x, &places, &x);
    for (const Layer *layer = layers; layer < layers + layer_count; layer++) {
        normalize(layer->norm_1, x, y);
        linear(layer->attention_in, y, NULL, 0, slice(layer->cache, 0, first, count));
        attend(layer->cache, first, first + count, y);
        linear(layer->attention_out, y, &x, 0, x);
        normalize(layer->norm_2, x, y);
        linear(layer->up, y, NULL, HALFCL_UNARY_GELU_TANH, wide);
        linear(layer->down, wide, &x, 0, x);
    }
    const halfcl_tensor last = slice(y, 0, 0, 1), columns = transposed(words),
                        chosen = slice(tokens, 1, first + count, 1);
    normalize(last_norm, slice(x, 0, count - 1, 1), last);
    RUN(matmul, 1.0f, &last, &columns, NULL, 0.0f, NULL, 0, &logits);
    RUN(reduce, HALFCL_REDUCE_ARGMAX, &logits, &chosen);

    uint32_t token;
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), tokens.buffer, CL_TRUE, 4 * chosen.offset, 4, &token, 0, NULL, NULL));
    return token;
}

static void load_model(FILE *file) {
    words = read_matrix(file, vocabulary, width), positions = read_matrix(file, context, width);
    for (Layer *layer = layers; layer < layers + layer_count; layer++) {
        layer->norm_1 = read_pair(file, 1, width, width);
        layer->attention_in = read_pair(file, 3 * width, width, 3 * width);
        layer->attention_out = read_pair(file, width, width, width);
        layer->norm_2 = read_pair(file, 1, width, width);
        layer->up = read_pair(file, 4 * width, width, 4 * width);
        layer->down = read_pair(file, width, 4 * width, width);
        layer->cache = new_matrix(HALFCL_F16, context, 3 * width, NULL);
    }
    last_norm = read_pair(file, 1, width, width);
    state = new_matrix(HALFCL_F16, context, width, NULL), normal = new_matrix(HALFCL_F16, context, width, NULL);
    hidden = new_matrix(HALFCL_F16, context, 4 * width, NULL),
    scores = new_matrix(HALFCL_F16, heads * context, context, NULL);
    logits = new_matrix(HALFCL_F32, 1, vocabulary, NULL), tokens = new_matrix(HALFCL_U32, 1, context + 1, NULL);
    causal = new_matrix(HALFCL_F16, 2, context, NULL);
    CHECK(halfcl_fill(h, context, 0.0f, causal.buffer, 0, 1, 0, NULL, NULL));
    CHECK(halfcl_fill(h, context, -INFINITY, causal.buffer, context, 1, 0, NULL, NULL));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void save_logits(FILE *file) {
    float *values = malloc(4 * vocabulary);
    require(values != NULL, "out of memory");
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), logits.buffer, CL_TRUE, 0, 4 * vocabulary, values, 0, NULL, NULL));
    require(fwrite(values, 4, vocabulary, file) == vocabulary, "cannot write the logits");
    free(values);
}

int main(int argc, char **argv) {
    require(argc == 3 || argc == 4, "usage: gpt2 MODEL_FILE NEW_TOKENS [LOGITS_FILE]");
    FILE *file = fopen(argv[1], "rb"), *saved = argc == 4 ? fopen(argv[3], "wb") : NULL;
    require(file && (saved || argc == 3), "cannot open a file");
    const uint32_t *sizes = read_items(file, 7, 4);
    require(sizes[0] == 0x32545047 && sizes[1] <= MAX_LAYERS && sizes[2] > 0, "the model is not one of export.py's");
    layer_count = sizes[1], heads = sizes[2], width = sizes[3], vocabulary = sizes[4], context = sizes[5];
    const size_t given = sizes[6], wanted = strtoul(argv[2], NULL, 10);
    require(given > 0 && wanted > 1 && wanted <= context && given + wanted <= context + 1,
            "NEW_TOKENS must be at least 2, and fit the model's context after the prompt");
    const uint32_t *prompt = read_items(file, given, 4), *starts = read_items(file, vocabulary + 1, 4);
    const char *spellings = read_items(file, starts[vocabulary], 1);
#define PRINT(token) (fwrite(spellings + starts[token], 1, starts[token + 1] - starts[token], stdout), fflush(stdout))

    CHECK(halfcl_create_default(&h));
    load_model(file);
    CHECK(clEnqueueWriteBuffer(halfcl_queue(h), tokens.buffer, CL_TRUE, 0, 4 * given, prompt, 0, NULL, NULL));
    /* A first pass compiles the programs, so that the times below leave that out. */
    next_token(0, given), next_token(given, 1);

    for (size_t i = 0; i < given; i++) PRINT(prompt[i]);
    double reading = 0, writing = 0;
    for (size_t i = 0; i < wanted; i++) {
        const double start = now();
        const uint32_t token = i == 0 ? next_token(0, given) : next_token(given + i - 1, 1);
        *(i == 0 ? &reading : &writing) += now() - start;
        PRINT(token);
        if (saved) save_logits(saved);
    }
    printf("\n\nRead %zu tokens at %.0f a second, and wrote %zu at %.1f a second.\n", given, given / reading, wanted,
           (wanted - 1) / writing);
    halfcl_destroy(h);
    return saved && fclose(saved) != 0;
}
