/* The release. packaging/build.mk reads it from here. */
#ifndef LAB_VERSION_H
#define LAB_VERSION_H

#define AIRLOCK_VERSION "0.1.0"

#endif
