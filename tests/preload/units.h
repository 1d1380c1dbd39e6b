/* The part of layer.c that imitates GPUs with matrix units:
 *
 *     LAYER_CHIP=NAME         the device answers as sm_NN, gfxNNN, or xe8 or xe16 (by its smallest sub-group)
 *     LAYER_MODEL=FILE        that file takes the place of the units' instructions; see tests/gpu/model.cl.
 *                             Their kernels then run even with LAYER_HOLLOW.
 *     LAYER_CRASHES=1         the process ends, with status 99, in the build of a unit's kernel
 *     LAYER_INTERPRETER=CMD   with LAYER_HOLLOW and LAYER_DUMP, CMD FILE GROUPS runs the launches of a unit's check.
 *                             It finds the arguments in FILE.0, FILE.1 and so on, and changes C in place.
 */
#ifndef UNITS_H
#define UNITS_H

#define UNIT_KERNEL "unit_matmul"

enum { NV_MAJOR = 0x4000, NV_MINOR = 0x4001, INTEL_SUB_GROUP_SIZES = 0x4108, AMD_VENDOR = 0x1002 };

static bool answer(const void *reply, size_t bytes, size_t room, void *value, size_t *size) {
    if (value) memcpy(value, reply, bytes < room ? bytes : room);
    if (size) *size = bytes;
    return true;
}

#define ANSWER(type, ...) answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, value, size)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, value, size)

static bool answers_as_chip(cl_uint what, size_t room, void *value, size_t *size) {
    const char *chip = getenv("LAYER_CHIP");
    unsigned number;
    if (!chip) return false;
    if (sscanf(chip, "sm_%u", &number) == 1) {
        if (what == CL_DEVICE_EXTENSIONS) return ANSWER_TEXT("cl_nv_device_attribute_query");
        if (what == NV_MAJOR) return ANSWER(cl_uint, number / 10);
        if (what == NV_MINOR) return ANSWER(cl_uint, number % 10);
    } else if (sscanf(chip, "xe%u", &number) == 1) {
        if (what == CL_DEVICE_EXTENSIONS)
            return ANSWER_TEXT("cl_intel_required_subgroup_size cl_intel_subgroup_matrix_multiply_accumulate");
        if (what == INTEL_SUB_GROUP_SIZES) return ANSWER(size_t, 32, number);
    } else if (what == CL_DEVICE_VENDOR_ID) {
        return ANSWER(cl_uint, AMD_VENDOR);
    }
    if (what != CL_DEVICE_NAME) return false;
    /* The device tests choose smaller sizes if they find Oclgrind in the name. */
    char name[64];
    snprintf(name, sizeof name, "%s:%s", chip, getenv("OCLGRIND_LOG") ? "Oclgrind" : "imitated");
    return ANSWER_TEXT(name);
}

/* Reads a whole file, which has to fit, and gives its size. */
static size_t read_file(const char *path, void *to, size_t room) {
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(to, 1, room, file) : 0;
    if (!file || fgetc(file) != EOF || fclose(file)) abort();
    return size;
}

/* Replaces the text from `start` to `end`. */
static void splice(char *start, const char *end, const char *new, const char *limit) {
    if (!end || start + strlen(new) + strlen(end) >= limit) abort();
    memmove(start + strlen(new), end, strlen(end) + 1);
    memcpy(start, new, strlen(new));
}

#define INSTRUCTIONS "units/instructions.cl\"\n"

static bool is_modelled(const char *text) { return getenv("LAYER_MODEL") && strstr(text, INSTRUCTIONS); }

static void put_model(char *text, size_t room) {
    if (!is_modelled(text)) return;
    char *instructions = strstr(text, INSTRUCTIONS), model[1 << 14] = "";
    read_file(getenv("LAYER_MODEL"), model, sizeof model - 1);
    splice(strchr(instructions, '\n') + 1, strstr(instructions, "#line 1 "), model, text + room);
    /* Local memory can be declared only in a kernel, so the model's own goes before the tiles. */
    const char *tiles = "local uint4 tiles[LOCAL_WORDS];";
    char *start = strstr(text, tiles);
    if (!start) abort();
    splice(start, start + strlen(tiles), "local uint4 all[MODEL_WORDS + LOCAL_WORDS], *tiles = all + MODEL_WORDS;",
           text + room);
}

static void crash_if_for_unit(const char *options) {
    if (getenv("LAYER_CRASHES") && strstr(options, "-DUNIT_")) _Exit(99);
}

/* A product's kernel takes buffers, of which C is the third, and then a struct. */
enum { BUFFERS = 7, OUTPUT = 2, CHECK_LAUNCHES = 2 };

static _Thread_local struct {
    unsigned char bytes[4096];
    size_t size;
} arguments[BUFFERS + 1];

static void remember_argument(cl_uint index, size_t size, const void *value) {
    if (index <= BUFFERS && value && size <= sizeof arguments->bytes)
        memcpy(arguments[index].bytes, value, arguments[index].size = size);
}

static bool is_interpreted(const char *name, long earlier_launches) {
    return getenv("LAYER_INTERPRETER") && !strcmp(name, UNIT_KERNEL) && earlier_launches < CHECK_LAUNCHES;
}

static void interpret(cl_command_queue queue, long number, size_t groups) {
    static unsigned char contents[1 << 20];
    char source[2048], path[4096];
    cl_mem buffers[BUFFERS];
    snprintf(source, sizeof source, "%s/%03ld-" UNIT_KERNEL ".cl", getenv("LAYER_DUMP"), number);
    for (int i = 0; i <= BUFFERS; i++) {
        size_t size = 0;
        if (i == BUFFERS) memcpy(contents, arguments[i].bytes, size = arguments[i].size);
        else if (memcpy(&buffers[i], arguments[i].bytes, sizeof(cl_mem)), buffers[i]) {
            REAL(clGetMemObjectInfo)(buffers[i], CL_MEM_SIZE, sizeof size, &size, NULL);
            if (size > sizeof contents) abort();
            REAL(clEnqueueReadBuffer)(queue, buffers[i], CL_TRUE, 0, size, contents, 0, NULL, NULL);
        }
        snprintf(path, sizeof path, "%s.%d", source, i);
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(contents, 1, size, file) != size || fclose(file)) abort();
    }
    snprintf(path, sizeof path, "%s '%s' %zu", getenv("LAYER_INTERPRETER"), source, groups);
    if (system(path) != 0) _Exit(EXIT_FAILURE);
    snprintf(path, sizeof path, "%s.%d", source, OUTPUT);
    const size_t size = read_file(path, contents, sizeof contents);
    REAL(clEnqueueWriteBuffer)(queue, buffers[OUTPUT], CL_TRUE, 0, size, contents, 0, NULL, NULL);
}

#endif
