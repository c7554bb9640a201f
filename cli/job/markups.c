/* The comments that start one of Slicer's .fcsv files. */
#include "job/markups.h"

#include <strings.h>

#define USUAL_COLUMNS "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"

/* What follows "# key =" among the first comments, or NULL. A spreadsheet may have added quotes. */
static const char *setting(const char *text, const char *key) {
    for (;; text += strcspn(text, "\r\n")) {
        text += strspn(text, " \t\r\n\"");
        if (*text != '#')
            return NULL;
        text += 1 + strspn(text + 1, " ");
        if (strncasecmp(text, key, strlen(key)) == 0)
            return text + strlen(key) + strspn(text + strlen(key), " =");
    }
}

static bool read_frame(const char *path, const char *text, point_frame *frame) {
    const csv_cell name = {.text = text, .length = strcspn(text, " \t\r\n,;\"")};
    *frame = csv_is_word(name, "0") || csv_is_word(name, "RAS")   ? FRAME_RAS
             : csv_is_word(name, "1") || csv_is_word(name, "LPS") ? FRAME_LPS
                                                                  : FRAME_UNSAID;
    return *frame != FRAME_UNSAID ||
           FAIL("%s: its CoordinateSystem is '%.*s', and must be RAS (0) or LPS (1)", path,
                (int)(name.length < 40 ? name.length : 40), text);
}

bool markups_read(csv_reader *csv, const char **columns, point_frame *frame) {
    const char *system = setting(csv->next, "CoordinateSystem");
    const char *named = setting(csv->next, "columns");
    if (!setting(csv->next, "Markups fiducial file") && !setting(csv->next, "Fiducial List file") &&
        !(system && named) && !(named && name_ends_in(csv->path, ".fcsv")))
        return true;
    *columns = named ? named : USUAL_COLUMNS;
    if (!named)
        csv->delimiter = ',';
    return !system || read_frame(csv->path, system, frame);
}
