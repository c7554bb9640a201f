/* driver.h for Vulkan 1.0. It asks for no extension, and for no control of floats. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "driver.h"

#define INFO(Type, KIND, ...) (&(Vk##Type){.sType = VK_STRUCTURE_TYPE_##KIND, __VA_ARGS__})
#define MAKE(Thing, KIND, made, ...)                                                               \
    succeeded(vkCreate##Thing(device, INFO(Thing##CreateInfo, KIND##_CREATE_INFO, __VA_ARGS__),    \
                              NULL, made),                                                         \
              "vkCreate" #Thing)
#define CALL(function, ...) succeeded(function(__VA_ARGS__), #function)

typedef struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *mapped;
} buffer;

typedef struct image {
    VkImage handle;
    VkDeviceMemory memory;
    VkDescriptorImageInfo descriptor;
    buffer staging;
} image;

struct program {
    const job *work;
    buffer on_host[BUFFERS], on_device[BUFFERS];
    image images[MOST_TEXTURES];
    VkShaderModule shader, vertex_shader;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipeline pipeline;
};

static char message[512];
static VkPhysicalDevice hardware;
static VkDevice device;
static VkQueue queue;
static VkCommandBuffer commands;

const char *driver_error(void) { return message; }

static int succeeded(VkResult result, const char *what) {
    if (result < 0)
        (void)snprintf(message, sizeof message, "%s gave Vulkan's error %d", what, result);
    return result >= 0;
}

/* The first family of queues can draw and compute, on every driver that is tried. */
const char *driver_open(int embedded) {
    (void)embedded;
    VkInstance instance;
    VkCommandPool pool;
    uint32_t count = 1;
    if (!CALL(vkCreateInstance, INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO, .flags = 0), NULL,
              &instance) ||
        !CALL(vkEnumeratePhysicalDevices, instance, &count, &hardware) ||
        !succeeded(count ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER, "the search for a device") ||
        !CALL(vkCreateDevice, hardware,
              INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                   .pQueueCreateInfos = INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                             .queueCount = 1, .pQueuePriorities = &(float){1}),
                   .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.fragmentStoresAndAtomics = 1}),
              NULL, &device) ||
        !MAKE(CommandPool, COMMAND_POOL, &pool,
              .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT) ||
        !CALL(vkAllocateCommandBuffers, device,
              INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                   .commandBufferCount = 1),
              &commands))
        return NULL;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(hardware, &properties);
    (void)snprintf(message, sizeof message, "%s, Vulkan %u.%u", properties.deviceName,
                   VK_VERSION_MAJOR(properties.apiVersion),
                   VK_VERSION_MINOR(properties.apiVersion));
    return message;
}

/* ---- Commands ---- */

static int begin(void) {
    return CALL(vkBeginCommandBuffer, commands,
                INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0));
}

/* Everything after it sees all that was written before. `change` may be NULL. */
static void barrier(const VkImageMemoryBarrier *change) {
    vkCmdPipelineBarrier(
        commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
        INFO(MemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT),
        0, NULL, change != NULL, change);
}

static int finish(void) {
    barrier(NULL);
    return CALL(vkEndCommandBuffer, commands) &&
           CALL(
               vkQueueSubmit, queue, 1,
               INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
               VK_NULL_HANDLE) &&
           CALL(vkQueueWaitIdle, queue);
}

/* ---- Memory ---- */

static int allocate(VkMemoryRequirements needs, int on_host, VkDeviceMemory *memory) {
    const VkMemoryPropertyFlags wanted =
        on_host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(hardware, &kinds);
    for (uint32_t i = 0; i < kinds.memoryTypeCount; i++)
        if (needs.memoryTypeBits >> i & 1 &&
            (kinds.memoryTypes[i].propertyFlags & wanted) == wanted)
            return CALL(vkAllocateMemory, device,
                        INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                             .memoryTypeIndex = i),
                        NULL, memory);
    return succeeded(VK_ERROR_OUT_OF_DEVICE_MEMORY, "the search for a kind of memory");
}

/* With `content` it is on the host, and otherwise on the device. */
static int make_buffer(const void *content, int64_t bytes, buffer *b) {
    VkMemoryRequirements needs;
    if (!MAKE(Buffer, BUFFER, &b->handle, .size = bytes,
              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                       VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return 0;
    vkGetBufferMemoryRequirements(device, b->handle, &needs);
    if (!allocate(needs, content != NULL, &b->memory) ||
        !CALL(vkBindBufferMemory, device, b->handle, b->memory, 0) ||
        (content && !CALL(vkMapMemory, device, b->memory, 0, VK_WHOLE_SIZE, 0, &b->mapped)))
        return 0;
    if (content)
        memcpy(b->mapped, content, (size_t)bytes);
    return 1;
}

static void release_buffer(const buffer *b) {
    vkDestroyBuffer(device, b->handle, NULL);
    vkFreeMemory(device, b->memory, NULL);
}

static void change_layout(VkImage handle, VkImageSubresourceRange range, VkImageLayout from,
                          VkImageLayout to) {
    barrier(INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
                 .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                 .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                 .oldLayout = from, .newLayout = to, .image = handle, .subresourceRange = range));
}

static int make_image(const texture *t, image *i) {
    const int is_volume = t->target == VK_IMAGE_VIEW_TYPE_3D;
    const VkExtent3D extent = {t->size[0], t->size[1], is_volume ? t->size[2] : 1};
    const VkImageSubresourceRange range = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
                                           .levelCount = 1,
                                           .layerCount = is_volume ? 1 : t->size[2]};
    VkMemoryRequirements needs;
    if (!MAKE(Image, IMAGE, &i->handle,
              .imageType = is_volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, .format = t->format,
              .extent = extent, .mipLevels = 1, .arrayLayers = range.layerCount,
              .samples = VK_SAMPLE_COUNT_1_BIT,
              .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        return 0;
    vkGetImageMemoryRequirements(device, i->handle, &needs);
    if (!allocate(needs, 0, &i->memory) ||
        !CALL(vkBindImageMemory, device, i->handle, i->memory, 0) ||
        !make_buffer(t->texels, t->bytes, &i->staging) || !begin())
        return 0;
    i->descriptor.imageLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    change_layout(i->handle, range, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyBufferToImage(
        commands, i->staging.handle, i->handle, VK_IMAGE_LAYOUT_GENERAL, 1,
        &(VkBufferImageCopy){
            .imageSubresource = {.aspectMask = range.aspectMask, .layerCount = range.layerCount},
            .imageExtent = extent});
    change_layout(i->handle, range, VK_IMAGE_LAYOUT_GENERAL, i->descriptor.imageLayout);
    return finish() &&
           MAKE(ImageView, IMAGE_VIEW, &i->descriptor.imageView, .image = i->handle,
                .viewType = t->target, .format = t->format, .subresourceRange = range) &&
           MAKE(Sampler, SAMPLER, &i->descriptor.sampler, .magFilter = t->filter,
                .minFilter = t->filter, .addressModeU = t->address[0],
                .addressModeV = t->address[1], .addressModeW = t->address[2]);
}

static int copy(const buffer *from, const buffer *to, int64_t bytes) {
    if (!begin())
        return 0;
    vkCmdCopyBuffer(commands, from->handle, to->handle, 1, &(VkBufferCopy){.size = bytes});
    return finish();
}

static int upload(program *p) {
    const job *work = p->work;
    int ok = 1;
    for (int i = 0; ok && i < BUFFERS; i++)
        ok = make_buffer(work->buffer[i], work->buffer_bytes[i], &p->on_host[i]) &&
             make_buffer(NULL, work->buffer_bytes[i], &p->on_device[i]) &&
             copy(&p->on_host[i], &p->on_device[i], work->buffer_bytes[i]);
    for (uint32_t i = 0; ok && i < work->texture_count; i++)
        ok = make_image(&work->textures[i], &p->images[i]);
    return ok;
}

/* ---- Pipelines ---- */

static int bind_resources(program *p) {
    const uint32_t count = BUFFERS + p->work->texture_count;
    const VkDescriptorPoolSize room[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BUFFERS},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, MOST_TEXTURES}};
    VkDescriptorSetLayoutBinding bindings[BUFFERS + MOST_TEXTURES];
    for (uint32_t i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, room[i >= BUFFERS].type, 1,
                                                     VK_SHADER_STAGE_ALL, NULL};
    if (!MAKE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &p->set_layout, .bindingCount = count,
              .pBindings = bindings) ||
        !MAKE(DescriptorPool, DESCRIPTOR_POOL, &p->pool, .maxSets = 1, .poolSizeCount = 2,
              .pPoolSizes = room) ||
        !CALL(vkAllocateDescriptorSets, device,
              INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                   .descriptorPool = p->pool, .descriptorSetCount = 1,
                   .pSetLayouts = &p->set_layout),
              &p->set))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        const VkDescriptorBufferInfo whole = {p->on_device[i % BUFFERS].handle, 0, VK_WHOLE_SIZE};
        vkUpdateDescriptorSets(
            device, 1,
            INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = p->set, .dstBinding = i,
                 .descriptorCount = 1, .descriptorType = bindings[i].descriptorType,
                 .pImageInfo = i < BUFFERS ? NULL : &p->images[i - BUFFERS].descriptor,
                 .pBufferInfo = &whole),
            0, NULL);
    }
    return MAKE(PipelineLayout, PIPELINE_LAYOUT, &p->layout, .setLayoutCount = 1,
                .pSetLayouts = &p->set_layout);
}

static int make_module(code spirv, VkShaderModule *module) {
    return MAKE(ShaderModule, SHADER_MODULE, module, .codeSize = (size_t)spirv.bytes,
                .pCode = (const uint32_t *)spirv.start);
}

static VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage,
                                                VkShaderModule module) {
    return *INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
                 .module = module, .pName = "main");
}

static int make_compute_pipeline(program *p) {
    return CALL(vkCreateComputePipelines, device, VK_NULL_HANDLE, 1,
                INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                     .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, p->shader),
                     .layout = p->layout),
                NULL, &p->pipeline);
}

#define STATE(Name, KIND, ...)                                                                     \
    .p##Name##State =                                                                              \
        INFO(Pipeline##Name##StateCreateInfo, PIPELINE_##KIND##_STATE_CREATE_INFO, __VA_ARGS__)

/* One triangle over a framebuffer with no attachments. */
static int make_graphics_pipeline(program *p) {
    const VkRect2D area = {.extent = {p->work->width, p->work->height}};
    const VkViewport viewport = {
        .width = (float)area.extent.width, .height = (float)area.extent.height, .maxDepth = 1};
    if (!make_module(p->work->vertex_shader, &p->vertex_shader) ||
        !MAKE(RenderPass, RENDER_PASS, &p->pass, .subpassCount = 1,
              .pSubpasses = &(VkSubpassDescription){0}) ||
        !MAKE(Framebuffer, FRAMEBUFFER, &p->framebuffer, .renderPass = p->pass,
              .width = area.extent.width, .height = area.extent.height, .layers = 1))
        return 0;
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_of(VK_SHADER_STAGE_VERTEX_BIT, p->vertex_shader),
        stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, p->shader)};
    return CALL(
        vkCreateGraphicsPipelines, device, VK_NULL_HANDLE, 1,
        INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2,
             .pStages = stages, STATE(VertexInput, VERTEX_INPUT, .flags = 0),
             STATE(InputAssembly, INPUT_ASSEMBLY, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
             STATE(Viewport, VIEWPORT, .viewportCount = 1, .pViewports = &viewport,
                   .scissorCount = 1, .pScissors = &area),
             STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
             STATE(Multisample, MULTISAMPLE, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
             .layout = p->layout, .renderPass = p->pass),
        NULL, &p->pipeline);
}

/* ---- Programs ---- */

program *driver_load(const job *work) {
    program *p = calloc(1, sizeof *p);
    if (!p)
        return NULL;
    p->work = work;
    if (upload(p) && bind_resources(p) && make_module(work->shader, &p->shader) &&
        (work->vertex_shader.bytes > 0 ? make_graphics_pipeline(p) : make_compute_pipeline(p)))
        return p;
    driver_release(p);
    return NULL;
}

static void draw(const program *p) {
    vkCmdBeginRenderPass(commands,
                         INFO(RenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = p->pass,
                              .framebuffer = p->framebuffer,
                              .renderArea.extent = {p->work->width, p->work->height}),
                         VK_SUBPASS_CONTENTS_INLINE);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
}

int driver_run(program *loaded, int times) {
    const VkPipelineBindPoint point =
        loaded->pass ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    if (!begin())
        return 0;
    vkCmdBindPipeline(commands, point, loaded->pipeline);
    vkCmdBindDescriptorSets(commands, point, loaded->layout, 0, 1, &loaded->set, 0, NULL);
    for (int i = 0; i < times; i++) {
        barrier(NULL);
        if (loaded->pass)
            draw(loaded);
        else
            vkCmdDispatch(commands, loaded->work->width, loaded->work->height, 1);
    }
    return finish();
}

int driver_read(program *loaded) {
    const job *work = loaded->work;
    if (!copy(&loaded->on_device[1], &loaded->on_host[1], work->buffer_bytes[1]))
        return 0;
    memcpy(work->buffer[1], loaded->on_host[1].mapped, (size_t)work->buffer_bytes[1]);
    return 1;
}

void driver_release(program *loaded) {
    vkDestroyPipeline(device, loaded->pipeline, NULL);
    vkDestroyFramebuffer(device, loaded->framebuffer, NULL);
    vkDestroyRenderPass(device, loaded->pass, NULL);
    vkDestroyPipelineLayout(device, loaded->layout, NULL);
    vkDestroyDescriptorPool(device, loaded->pool, NULL);
    vkDestroyDescriptorSetLayout(device, loaded->set_layout, NULL);
    vkDestroyShaderModule(device, loaded->shader, NULL);
    vkDestroyShaderModule(device, loaded->vertex_shader, NULL);
    for (image *i = loaded->images; i < loaded->images + MOST_TEXTURES; i++) {
        vkDestroySampler(device, i->descriptor.sampler, NULL);
        vkDestroyImageView(device, i->descriptor.imageView, NULL);
        vkDestroyImage(device, i->handle, NULL);
        vkFreeMemory(device, i->memory, NULL);
        release_buffer(&i->staging);
    }
    for (int i = 0; i < BUFFERS; i++) {
        release_buffer(&loaded->on_host[i]);
        release_buffer(&loaded->on_device[i]);
    }
    free(loaded);
}
