/* FBX files, as text and in each binary form. */

#include "../assets/fbx_binary_form.h"
#include "fixtures/asset_checks.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_asset_import(data, size);
    return 0;
}

static void seed_binary(const char *name, fuzz_use use, const char *path, fbx_form form)
{
    fuzz_bytes text = {0};
    fuzz_append_file(&text, path);
    fuzz_append(&text, "", 1);
    unsigned char bytes[FBX_FORM_ROOM];
    fuzz_seed(name, use, bytes, fbx_binary_form((const char *)text.data, form, bytes));
    free(text.data);
}

void fuzz_make_seeds(void)
{
    static const char six[] = "tests/fuzz/seeds/fbx/version6.fbx";
    static const char seven[] = "tests/fuzz/seeds/fbx/version7.fbx";
    fuzz_seed_files("tests/fuzz/seeds/fbx/*", FUZZ_SWEPT);
    seed_binary("binary-6100", FUZZ_SWEPT, six, (fbx_form){6100});
    seed_binary("compressed-7400", FUZZ_SWEPT, seven, (fbx_form){7400, .is_compressed = true});
    seed_binary("big-endian-7500", FUZZ_UNSWEPT, seven, (fbx_form){7500, .is_big_endian = true});
}
