// A Vulkan driver that is lavapipe under another name, and passes for a discrete GPU. One of its
// calls fails for as long as a file of that call's name is in the working folder.

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { OUT_OF_DEVICE_MEMORY = -2, DISCRETE_GPU = 2 };

typedef void *(*Lookup)(void *, const char *);
typedef int (*Create)(void *, void *, void *, void *);
// This is how VkPhysicalDeviceProperties begins.
typedef struct { uint32_t versions_and_ids[4], kind; char name[256]; } Properties;

static Lookup real_device_lookup;
static Create real_create_device, real_create_swapchain;
static void (*real_properties)(void *, Properties *);

static void *lavapipe(const char *name) {
    return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name);
}

static int create_device(void *adapter, void *info, void *allocator, void *device) {
    if (access("vkCreateDevice", F_OK) == 0) return OUT_OF_DEVICE_MEMORY;
    return real_create_device(adapter, info, allocator, device);
}

static int create_swapchain(void *device, void *info, void *allocator, void *swapchain) {
    if (access("vkCreateSwapchainKHR", F_OK) == 0) return OUT_OF_DEVICE_MEMORY;
    return real_create_swapchain(device, info, allocator, swapchain);
}

static void properties(void *adapter, Properties *found) {
    real_properties(adapter, found);
    found->kind = DISCRETE_GPU;
    strcpy(found->name, "Faultforce");
}

static void *device_lookup(void *device, const char *name) {
    void *real = real_device_lookup(device, name);
    if (!real || strcmp(name, "vkCreateSwapchainKHR") != 0) return real;
    real_create_swapchain = real;
    return create_swapchain;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *real = ((Lookup)lavapipe("vk_icdGetInstanceProcAddr"))(instance, name);
    if (real && strcmp(name, "vkGetDeviceProcAddr") == 0) {
        real_device_lookup = real;
        return device_lookup;
    } else if (real && strcmp(name, "vkCreateDevice") == 0) {
        real_create_device = real;
        return create_device;
    } else if (real && strcmp(name, "vkGetPhysicalDeviceProperties") == 0) {
        real_properties = real;
        return properties;
    }
    return real;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    // Later versions would let the loader pass this lookup by.
    *version = *version < 5 ? *version : 5;
    return ((int (*)(uint32_t *))lavapipe("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
