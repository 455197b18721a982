// A libcuda.so.1 with the devices and failures that a simulator lacks. It runs no kernel, so an array
// that a launch leaves unchanged shows that the launch came here.
//
// FAKE_GPUS has a letter for each device, largest first: f is free to use, w has a watchdog that ends
// every launch, e is exclusive, p is prohibited, o is old. FAKE_VERSION is the driver's.
// A kernel called `refused` never loads, and one called `once` only once. `crowded` lacks memory at
// its first launch, and `wild` breaks its device. The device also breaks just after `unlucky` has loaded,
// as if by other code in the process.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, INVALID_PTX = 218, ILLEGAL_ADDRESS = 700, LAUNCH_TIMEOUT = 702 };

static int sticky[16];

// A context is its device's number plus one.
static __thread long contexts[16];
static __thread int depth;

static char kind(int device) { return getenv("FAKE_GPUS")[device]; }
static int status(void) { return depth ? sticky[contexts[depth] - 1] : INVALID_CONTEXT; }

int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { return *version = atoi(getenv("FAKE_VERSION")), 0; }
int cuDeviceGetCount(int *count) { return *count = strlen(getenv("FAKE_GPUS")), 0; }
int cuDeviceGet(int *device, int number) { return *device = number, 0; }
int cuDeviceGetName(char *name, int room, int device) { return snprintf(name, room, "Fake %c", kind(device)), 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { return *bytes = 8L << 30, 0; }

int cuGetErrorName(int code, const char **name) {
  *name = code == INVALID_PTX       ? "CUDA_ERROR_INVALID_PTX"
          : code == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
          : code == LAUNCH_TIMEOUT  ? "CUDA_ERROR_LAUNCH_TIMEOUT"
                                    : NULL;
  return !*name;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  switch (attribute) {
    case 16: return *value = 100 - device, 0;
    case 17: return *value = kind(device) == 'w', 0;
    case 20: return *value = kind(device) == 'e' ? 3 : kind(device) == 'p' ? 2 : 0, 0;
    case 75: return *value = kind(device) == 'o' ? 6 : 8, 0;
    case 76: return *value = 0, 0;
    default: return 1;
  }
}

int cuDevicePrimaryCtxRetain(long *context, int device) { return *context = device + 1, 0; }
int cuCtxPushCurrent_v2(long context) { return contexts[++depth] = context, 0; }
int cuCtxSetCurrent(long context) { return contexts[depth = 1] = context, 0; }

int cuCtxPopCurrent_v2(long *context) {
  if (context) *context = contexts[depth];
  return depth--, 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  if (depth) fputs("a context was left current\n", stderr);
  return 0;
}

int cuStreamCreate(long *stream, unsigned flags) { return *stream = 1, status(); }
int cuStreamQuery(long stream) { return status(); }
int cuStreamSynchronize(long stream) { return status(); }
int cuStreamDestroy_v2(long stream) { return status(); }

int cuMemAlloc_v2(void **address, size_t bytes) { return *address = malloc(bytes), status(); }
int cuMemFree_v2(void *address) { return free(address), status(); }
int cuMemHostAlloc(void **address, size_t bytes, unsigned flags) { return *address = malloc(bytes), status(); }
int cuMemHostGetDevicePointer_v2(void **address, void *host, unsigned flags) { return *address = host, status(); }
int cuMemFreeHost(void *address) { return free(address), status(); }
int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, long stream) { return memset(to, value, bytes), status(); }
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes, long stream) { return memcpy(to, from, bytes), status(); }
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes, long stream) { return memcpy(to, from, bytes), status(); }

int cuModuleLoadDataEx(long *module, const char *ptx, unsigned count, int *options, void **values) {
  static int loadsOfOnce;
  if (strstr(ptx, "refused(") || (strstr(ptx, "once(") && loadsOfOnce++)) {
    for (unsigned i = 0; i < count; i++) {
      if (options[i] == 5) strcpy(values[i], "the fake's log");
    }
    return INVALID_PTX;
  }
  return *module = 1, status();
}

int cuModuleGetFunction(char **function, long module, const char *name) { return *function = strdup(name), status(); }
int cuModuleUnload(long module) { return status(); }

int cuFuncSetAttribute(char *function, int attribute, int value) {
  int result = status();
  if (!result && strstr(function, "unlucky")) sticky[contexts[depth] - 1] = ILLEGAL_ADDRESS;
  return result;
}

int cuLaunchKernel(char *function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned shared, long stream, void **parameters, void **extra) {
  static int launchesOfCrowded;
  if (status()) return status();
  int device = contexts[depth] - 1;
  if (strstr(function, "crowded") && !launchesOfCrowded++) return OUT_OF_MEMORY;
  if (strstr(function, "wild")) sticky[device] = ILLEGAL_ADDRESS;
  if (kind(device) == 'w') sticky[device] = LAUNCH_TIMEOUT;
  return 0;
}
