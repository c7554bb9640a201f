#include "container.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
enum { IS_LINUX = true };
#else
enum { IS_LINUX = false };
#endif

/* Each line and path has room for this many bytes. The widths of sscanf are one less. */
enum { LONGEST = 4096 };

static FILE *open_in(const char *folder, const char *name) {
    char path[LONGEST];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < LONGEST ? fopen(path, "re") : NULL;
}

/* Number `index` after `key`, on the first line that starts so. A missing file, "max" and -1 each
 * stand for no limit. */
static double number_in(const char *folder, const char *name, const char *key, int index) {
    FILE *file = open_in(folder, name);
    long long number = 0;
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0) {
            char *rest = line + strlen(key);
            for (int i = 0; i <= index; i++)
                number = strtoll(rest, &rest, 10);
            break;
        }
    if (file)
        (void)fclose(file);
    return number > 0 ? (double)number : INFINITY;
}

static void limit_processors(double quota, double period, atx_container_limits *limits) {
    if (isfinite(period))
        limits->processors = fmin(limits->processors, quota / period);
}

static void read_v2(const char *group, atx_container_limits *limits) {
    limit_processors(number_in(group, "cpu.max", "", 0), number_in(group, "cpu.max", "", 1),
                     limits);
    limits->memory_bytes = fmin(limits->memory_bytes, number_in(group, "memory.max", "", 0));
}

static void read_v1_cpu(const char *group, atx_container_limits *limits) {
    limit_processors(number_in(group, "cpu.cfs_quota_us", "", 0),
                     number_in(group, "cpu.cfs_period_us", "", 0), limits);
}

/* The second figure counts the groups above, which a container cannot see. */
static void read_v1_memory(const char *group, atx_container_limits *limits) {
    limits->memory_bytes =
        fmin(limits->memory_bytes,
             fmin(number_in(group, "memory.limit_in_bytes", "", 0),
                  number_in(group, "memory.stat", "hierarchical_memory_limit ", 0)));
}

/* cgroup v2 has one hierarchy, which names no controller. */
static const struct hierarchy {
    const char *file_system, *controller;
    void (*read)(const char *group, atx_container_limits *limits);
} hierarchies[] = {
    {"cgroup2", "", read_v2}, {"cgroup", "cpu", read_v1_cpu}, {"cgroup", "memory", read_v1_memory}};

/* Whether a comma-separated list has the word. An empty list has the empty word. */
static bool lists(const char *list, const char *word) {
    for (;; list += strcspn(list, ",") + 1) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        if (list[length] == '\0')
            return false;
    }
}

/* The process's group in a hierarchy, from lines of the form NUMBER:CONTROLLERS:PATH. */
static bool find_group(const char *root, const struct hierarchy *h, char *group) {
    FILE *file = open_in(root, "proc/self/cgroup");
    bool found = false;
    for (char line[LONGEST]; file && !found && fgets(line, sizeof line, file);) {
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        found = lists(controllers, h->controller) && sscanf(path, "%4095[^\n]", group) == 1;
    }
    if (file)
        (void)fclose(file);
    return found && strncmp(group, "/..", 3) != 0; /* which is outside the process's namespace */
}

/* The list of mounts writes a space or a backslash as a backslash and three octal digits. */
static void unescape(char *path) {
    for (char *at = path; (at = strchr(at, '\\')) && strspn(at + 1, "01234567") >= 3; at++) {
        *at = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
}

/* A mount shows the part of a hierarchy from the group `top` down. If it holds the process's group,
 * this reads that and each one above it. */
static void read_mount(const char *root, const char *line, const struct hierarchy *h,
                       const char *group, atx_container_limits *limits) {
    char top[LONGEST], place[LONGEST], file_system[16], options[256], folder[LONGEST];
    const char *details = strstr(line, " - ");
    if (!details || sscanf(details, " - %15s %*s %255s", file_system, options) != 2 ||
        strcmp(file_system, h->file_system) != 0 ||
        (h->controller[0] && !lists(options, h->controller)) ||
        sscanf(line, "%*s %*s %*s %4095s %4095s", top, place) != 2)
        return;
    unescape(top);
    unescape(place);
    const size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, hidden) != 0 || (group[hidden] != '/' && group[hidden] != '\0') ||
        snprintf(folder, sizeof folder, "%s%s%s", root, place, group + hidden) >= LONGEST)
        return;
    h->read(folder, limits);
    for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(place), '/'));) {
        *slash = '\0';
        h->read(folder, limits);
    }
}

atx_container_limits atx_container_limits_under(const char *root) {
    atx_container_limits limits = {INFINITY, INFINITY};
    for (size_t i = 0; IS_LINUX && i < sizeof hierarchies / sizeof *hierarchies; i++) {
        char group[LONGEST], line[LONGEST];
        FILE *mounts =
            find_group(root, &hierarchies[i], group) ? open_in(root, "proc/self/mountinfo") : NULL;
        if (!mounts)
            continue;
        while (fgets(line, sizeof line, mounts))
            read_mount(root, line, &hierarchies[i], group, &limits);
        (void)fclose(mounts);
    }
    return limits;
}

bool atx_container_lacks_sys(void) { return IS_LINUX && access("/sys/devices", F_OK) != 0; }
