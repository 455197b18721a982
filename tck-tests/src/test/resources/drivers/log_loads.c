// A libcuda.so.1 in front of the simulator, which it finds as libbehind.so. It makes each load of one f32
// from global memory append a line to the file LOADS: "site:block thread address".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char DECLARATIONS[] =
    ".extern .func (.param .b32 result) vprintf(.param .b64 format, .param .b64 values);\n"
    // "%d:%d:%d:%d %d %ld\n"
    ".global .b8 format[20] = {37,100,58,37,100,58,37,100,58,37,100,32,37,100,32,37,108,100,10,0};\n";

static const char LOG[] =
    "{ .local .align 8 .b8 values[32]; .reg .b32 a, b, c; .reg .b64 p;\n"
    "st.local.u32 [values], %d; mov.u32 a, %%ctaid.x; st.local.u32 [values+4], a;\n"
    "mov.u32 a, %%ctaid.y; st.local.u32 [values+8], a; mov.u32 a, %%ctaid.z; st.local.u32 [values+12], a;\n"
    "mov.u32 a, %%tid.y; mov.u32 b, %%ntid.x; mov.u32 c, %%tid.x; mad.lo.u32 a, a, b, c; st.local.u32 [values+16], a;\n"
    "add.s64 p, %s, %ld; st.local.u64 [values+24], p;\n"
    ".param .b64 first; mov.u64 p, format; cvta.global.u64 p, p; st.param.b64 [first], p;\n"
    ".param .b64 second; mov.u64 p, values; cvta.local.u64 p, p; st.param.b64 [second], p;\n"
    ".param .b32 result; call (result), vprintf, (first, second); }\n";

int cuModuleLoadDataEx(void *module, const char *ptx, unsigned count, int *options, void **values) {
  static int sites;
  // The simulator prints to C's stdout, which Java does not use.
  if (!sites) stdout = fopen(getenv("LOADS"), "a");
  char *logged, *copy = strdup(ptx), *rest = copy, base[32];
  size_t size;
  FILE *out = open_memstream(&logged, &size);
  for (char *line; (line = strsep(&rest, "\n"));) {
    long offset = 0;
    if (strstr(line, "ld.global") && strstr(line, ".f32") && !strstr(line, ".v4") &&
        sscanf(strchr(line, '['), "[%31[^]+]+%ld", base, &offset) > 0) {
      fprintf(out, LOG, sites++, base, offset);
    }
    fprintf(out, "%s\n%s", line, strstr(line, ".address_size") ? DECLARATIONS : "");
  }
  fclose(out);
  int (*load)(void *, const char *, unsigned, int *, void **) =
      dlsym(dlopen("libbehind.so", RTLD_NOW), "cuModuleLoadDataEx");
  int status = load(module, logged, count, options, values);
  free(logged);
  free(copy);
  return status;
}
