// Compiles HLSL from standard input with one of Microsoft's compilers, called as wgpu calls it:
// `compile_hlsl fxc|dxc STAGE ENTRY`. It prints the seconds taken, and then any errors.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>

// MinGW has no dxcapi.h. These are the parts of it that are needed, with methods by their places.
static const GUID DXC_COMPILER = {
    0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID IDXC_COMPILER_3 = {
    0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID IDXC_RESULT = {
    0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};
enum { COMPILE = 3, GET_STATUS = 3, GET_ERROR_BUFFER = 5 };
typedef HRESULT (*Function)();
typedef Function **Object;
typedef struct {
    const void *text;
    SIZE_T size;
    UINT encoding;
} DxcBuffer;

static char source[1 << 24];

static Function load(const char *library, const char *name) {
    Function function = (Function)GetProcAddress(LoadLibraryA(library), name);
    if (!function) {
        printf("%s does not load\n", library);
        exit(2);
    }
    return function;
}

static HRESULT fxc(size_t size, const char *stage, const char *entry, ID3DBlob **errors) {
    char profile[16];
    ID3DBlob *code;
    snprintf(profile, sizeof profile, "%s_5_1", stage);
    pD3DCompile compile = (pD3DCompile)load("d3dcompiler_47.dll", "D3DCompile");
    return compile(source, size, "shader", NULL, NULL, entry, profile, D3DCOMPILE_ENABLE_STRICTNESS,
                   0, &code, errors);
}

static HRESULT dxc(size_t size, const char *stage, const char *entry, ID3DBlob **errors) {
    wchar_t profile[16], name[256];
    swprintf(profile, 16, L"%hs_6_0", stage);
    swprintf(name, 256, L"%hs", entry);
    LPCWSTR words[] = {L"-E", name, L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    DxcBuffer buffer = {source, size, CP_UTF8};
    Object compiler, result;
    HRESULT status = load("dxcompiler.dll", "DxcCreateInstance")(&DXC_COMPILER, &IDXC_COMPILER_3,
                                                                 &compiler);
    if (SUCCEEDED(status)) {
        status = (*compiler)[COMPILE](compiler, &buffer, words, (UINT)ARRAYSIZE(words), NULL,
                                      &IDXC_RESULT, &result);
    }
    if (SUCCEEDED(status)) {
        (*result)[GET_STATUS](result, &status);
        (*result)[GET_ERROR_BUFFER](result, errors);
    }
    return status;
}

int main(int count, char **words) {
    if (count != 4) {
        return 2;
    }
    size_t size = fread(source, 1, sizeof source, stdin);
    ID3DBlob *errors = NULL;
    ULONGLONG began = GetTickCount64();
    HRESULT status = (strcmp(words[1], "fxc") ? dxc : fxc)(size, words[2], words[3], &errors);
    printf("%.1f\n", (GetTickCount64() - began) / 1000.0);
    if (FAILED(status) && errors) {
        fwrite(ID3D10Blob_GetBufferPointer(errors), 1, ID3D10Blob_GetBufferSize(errors), stdout);
    }
    return FAILED(status);
}
