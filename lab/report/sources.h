/*
 * What papers, vendors and kernel maintainers say of each cell; docs/model.md cites them. This
 * only annotates a report. No verdict is taken from here.
 */
#ifndef LAB_REPORT_SOURCES_H
#define LAB_REPORT_SOURCES_H

#include "lab/report/report.h"

enum basis {
    BASIS_AGREES,     /* a source gives the same verdict */
    BASIS_DISAGREES,  /* a source gives another */
    BASIS_PREDICTION, /* no source: the model's own */
    BASIS_ASSUMPTION, /* the same, and it rests on a history depth that nobody has published */
    BASIS_COUNT,
};

enum basis basis_of(const struct report_cell *cell);

/* What every report says beside a cell whose training is bse. */
#define BSE_NOTE "an illustration of the published outcome"

#endif
