#include "boot/decide.h"

#include "lib/format.h"

void decide_names(struct boot_decision *to, const struct decision *from)
{
    const char *profile = from->profile != NULL ? from->profile->name : "none";
    size_t length = format(to->notes, sizeof(to->notes), "%s", from->ignored);

    if (from->profile != NULL)
        format(to->notes + length, sizeof(to->notes) - length, "deciding as if this CPU were %s\n",
               profile);
    format(to->defence_name, sizeof(to->defence_name), "%s", defence_names[from->defence]);
    format(to->profile_name, sizeof(to->profile_name), "%s", profile);
}
