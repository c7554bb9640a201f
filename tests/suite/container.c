/* A container's limits, read from made-up copies of /proc and /sys. */
#include "support/target.h"

#ifdef __linux__
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../src/platform/container.h"

static const char *made_up_root;

atx_container_limits __real_atx_container_limits_under(const char *root);
atx_container_limits __wrap_atx_container_limits_under(const char *root);
atx_container_limits __wrap_atx_container_limits_under(const char *root) {
    return __real_atx_container_limits_under(made_up_root ? made_up_root : root);
}

#define GROUPS "proc/self/cgroup"
#define MOUNTS "proc/self/mountinfo"
#define OTHER_MOUNT "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define V2_MOUNT OTHER_MOUNT "30 22 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS(top)                                                                             \
    "31 22 0:27 " top " /cg/cpuset ro - cgroup cgroup rw,cpuset\n"                                 \
    "32 22 0:28 " top " /cg/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n"              \
    "33 22 0:29 " top " /cg/memory ro - cgroup cgroup rw,memory\n"
#define V1_GROUPS(path) "5:cpuset:/\n4:memory:" path "\n3:cpu,cpuacct:" path "\n0::/\n"

static const struct {
    const char *name;
    atx_container_limits expected;
    const char *files[8][2];
} machines[] = {
    {"no control groups", {INFINITY, INFINITY}, {{0}}},
    {"v2 with no limit",
     {INFINITY, INFINITY},
     {{GROUPS, "0::/\n"},
      {MOUNTS, V2_MOUNT},
      {"cg/cpu.max", "max 100000\n"},
      {"cg/memory.max", "max\n"}}},
    {"Docker under v2",
     {0.5, 1 << 29},
     {{GROUPS, "0::/\n"},
      {MOUNTS, V2_MOUNT},
      {"cg/cpu.max", "50000 100000\n"},
      {"cg/memory.max", "536870912\n"}}},
    {"a step of a job under v2, with tighter limits above it",
     {1.5, 3e10},
     {{GROUPS, "0::/slurm/job 7/step:0\n"},
      {MOUNTS, V2_MOUNT},
      {"cg/slurm/cpu.max", "75000 50000\n"},
      {"cg/slurm/job 7/memory.max", "30000000000\n"},
      {"cg/slurm/job 7/step:0/cpu.max", "400000 100000\n"},
      {"cg/slurm/job 7/step:0/memory.max", "max\n"},
      {"cg/slurm/job 8/memory.max", "1000\n"}}},
    {"Docker under v1, which mounts only its own group",
     {1, 2e9},
     {{GROUPS, V1_GROUPS("/pod\\x2d1/c")},
      {MOUNTS, V1_MOUNTS("/pod\\134x2d1/c")},
      {"cg/cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
      {"cg/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
      {"cg/memory/memory.limit_in_bytes", "9223372036854771712\n"},
      {"cg/memory/memory.stat", "cache 4096\nhierarchical_memory_limit 2000000000\n"}}},
    {"nested groups under v1, beside an empty v2",
     {3, 1e9},
     {{GROUPS, V1_GROUPS("/a/b")},
      {MOUNTS, V1_MOUNTS("/") V2_MOUNT},
      {"cg/cpu,cpuacct/a/cpu.cfs_quota_us", "300000\n"},
      {"cg/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n"},
      {"cg/cpu,cpuacct/a/b/cpu.cfs_quota_us", "-1\n"},
      {"cg/cpu,cpuacct/a/b/cpu.cfs_period_us", "100000\n"},
      {"cg/memory/a/memory.limit_in_bytes", "4000000000\n"},
      {"cg/memory/a/b/memory.limit_in_bytes", "1000000000\n"}}},
    {"a mount of another group",
     {INFINITY, INFINITY},
     {{GROUPS, V1_GROUPS("/ab")},
      {MOUNTS, V1_MOUNTS("/a")},
      {"cg/memory/memory.limit_in_bytes", "1000\n"},
      {"cg/memoryb/memory.limit_in_bytes", "1000\n"}}},
    {"a group outside the namespace",
     {INFINITY, INFINITY},
     {{GROUPS, "0::/../other\n"}, {MOUNTS, V2_MOUNT}, {"cg/memory.max", "1000\n"}}},
};

static void write_file(const char *root, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    if (CHECK_TRUE(file)) {
        fputs(text, file);
        fclose(file);
    }
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* `setting` is that of ANYTEX_NUM_THREADS. */
static int threads_under(const char *root, const char *setting) {
    atx_device *device = NULL;
    atx_device_details details = ATX_DEVICE_DETAILS();
    made_up_root = root;
    if (CHECK_OK(open_with("ANYTEX_NUM_THREADS", setting, "cpu", &device)))
        CHECK_OK(atx_device_info(device, &details));
    made_up_root = NULL;
    atx_device_release(device);
    return details.threads;
}

static void a_container_limits_threads_and_memory(const target *t) {
    (void)t;
    const int processors = threads_under("/dev/null", "");
    for (int m = 0; m < COUNT(machines); m++) {
        context_set("%s", machines[m].name);
        char root[] = "/tmp/anytex-container-XXXXXX";
        if (!CHECK_TRUE(mkdtemp(root)))
            return;
        for (int f = 0; f < COUNT(machines[m].files) && machines[m].files[f][0]; f++)
            write_file(root, machines[m].files[f][0], machines[m].files[f][1]);
        const atx_container_limits got = atx_container_limits_under(root),
                                   expected = machines[m].expected;
        CHECK(got.processors == expected.processors && got.memory_bytes == expected.memory_bytes,
              "the limits are %g processors and %g bytes", got.processors, got.memory_bytes);
        CHECK_EQUAL(threads_under(root, ""), fmin(processors, ceil(expected.processors)));
        CHECK_EQUAL(threads_under(root, "5"), 5);
        CHECK_TRUE(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    }
}
#else
static void a_container_limits_threads_and_memory(const target *t) {
    (void)t;
    check_skip("Linux", "no other system has control groups");
}
#endif

const test container_tests[] = {TEST(a_container_limits_threads_and_memory, ONCE), {0}};
