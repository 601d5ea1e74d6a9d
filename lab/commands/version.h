/* The release. lab/packaging/build.mk reads it from here. */
#ifndef LAB_COMMANDS_VERSION_H
#define LAB_COMMANDS_VERSION_H

#define AIRLOCK_VERSION "0.1.0"

#endif
