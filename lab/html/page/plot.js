// Advantage against the length of the clear: one strip for each profile, and one point for each
// run.

const PLOT = {
    left: 190,
    right: 1030,
    top: 26,
    height: 440,
    axis: 46,
    gap: 24,
    tallest: 400,
    shortest: 62
};

const PLOT_NOTE =
    'Each point is a run with its own loop counts, and its 99% interval; choose one ' +
    "to watch its round. The rest of the exit path also pushes the guest's branches " +
    'out, so the verdict turns before the clear is as long as the history. ◇ has no verdict.';

/**
 * Observed. Null for a defence that is no clear.
 * @param {Cell} cell
 */
function clearLength(cell) {
    return cell.defence === 'none' ? 0 : checkOf(cell).clear_branches?.max ?? null;
}

/** @typedef {{cell: Cell, length: number}} Point */

/** @param {string} training @returns {Point[]} */
function pointsFor(training) {
    return DATA.cells
        .flatMap(cell => {
            const length = clearLength(cell);
            return cell.training === training && length !== null && cell.rounds > 0
                       ? [{cell, length}]
                       : [];
        })
        .sort((one, other) => one.length - other.length);
}

/** @param {string} verdict @param {number} x @param {number} y */
function marker(verdict, x, y) {
    if (verdict === 'blocked')
        return svg(
            'circle',
            {cx: tidy(x), cy: tidy(y), r: 5.5, fill: '#fff', stroke: INK, 'stroke-width': 2});
    if (verdict === 'steered')
        return stroke([[x, y - 8], [x + 7, y + 5], [x - 7, y + 5], [x, y - 8]],
                      {fill: ALARM, stroke: '#fff'});
    return stroke([[x, y - 7], [x + 7, y], [x, y + 7], [x - 7, y], [x, y - 7]],
                  {fill: '#fff', 'stroke-width': 2});
}

/**
 * What the runs show, in two lines.
 * @param {Point[]} points
 */
function conclusion(points) {
    const steered = points.filter(point => point.cell.verdict === 'steered').at(-1);
    const blocked = points.find(point => point.cell.verdict === 'blocked' &&
                                         point.length > (steered?.length ?? -1));
    /** @param {string} verdict */
    const none = verdict =>
        points.some(point => point.cell.cause) ? '◇ else unknown' : `never ${verdict}`;

    return [
        steered ? `▲ still steered at ${steered.length}` : none('steered'),
        blocked ? `○ blocked at ${blocked.length}` : none('blocked')
    ];
}

/**
 * @param {Profile} profile @param {Point[]} points @param {(length: number) => number} x
 * @param {number} top @param {number} height
 */
function strip(profile, points, x, top, height) {
    const lowest = Math.min(-0.2, ...points.map(point => point.cell.interval[0]));
    /** @param {number} advantage */
    const y = advantage => top + (1 - advantage) / (1 - lowest) * height;
    const middle = y(0.5);
    const path = points.find(point => point.length === 0)?.cell.path_branches;

    return svg(
        'g', {'data-profile': profile.name},
        label(0, middle - 2, profile.name, {...BOLD, 'font-size': 17}),
        label(0, middle + 16, path ? `exit path: ${rangeText(path)}` : '', {fill: GREY}),
        ...[0, 1].flatMap(
            value => [stroke([[PLOT.left, y(value)], [PLOT.right, y(value)]], {stroke: RULE}),
                      label(PLOT.left - 14, y(value) + 5, `${value}`,
                            {...RIGHT_ALIGNED, fill: GREY})]),
        ...distinct([profile.least_depth, profile.depth])
            .map(depth => stroke([[x(depth), y(1)], [x(depth), y(0)]],
                                 {stroke: GREY, 'stroke-dasharray': '4 3', 'stroke-width': 1.5})),
        label(x(profile.depth) + 7, middle + 3,
              `history: ${depthText(profile)}${profile.assumed ? ', assumed' : ''}`, {fill: GREY}),
        stroke(points.filter(({cell}) => !cell.cause)
                   .map(({cell, length}) => [x(length), y(cell.advantage)]),
               {'stroke-width': 2}),
        ...points.map(({cell, length}) => {
            const text = `A clear of ${length}. ${cellSummary(cell)}`;
            return svg(
                'a', {href: `#${cell.id}`, 'aria-label': text}, svg('title', {}, text),
                stroke(cell.interval.map(value => [x(length), y(value)]), {stroke: GREY}),
                marker(cell.verdict, x(length),
                       y(cell.cause ? (cell.interval[0] + cell.interval[1]) / 2 : cell.advantage)));
        }),
        ...conclusion(points).map((text, line) =>
                                      label(PLOT.right + 16, middle - 4 + 20 * line, text)));
}

/** @param {Point[]} points @param {string} training */
function plotPicture(points, training) {
    const profiles =
        DATA.profiles.filter(profile => points.some(point => point.cell.profile === profile.name));
    const longest = Math.max(...points.map(point => point.length),
                             ...profiles.map(profile => profile.depth * 1.25));
    const tick = [5, 10, 20, 50, 100, 200].find(size => longest / size <= 14) ??
                 Math.ceil(longest / 5000) * 500;
    const pitch = Math.min(PLOT.tallest, Math.max(PLOT.shortest, PLOT.height / profiles.length));
    const bottom = PLOT.top + pitch * profiles.length - PLOT.gap / 2;
    /** @param {number} length */
    const x = length => PLOT.left + length / longest * (PLOT.right - PLOT.left);
    const named = new Map(
        points.filter(({cell}) => !checkOf(cell).counts).map(({cell,
                                                               length}) => [length, cell.defence]));

    const plot = picture(
        `Advantage of ${training} training against the length of the clear`, bottom + PLOT.axis,
        label(PLOT.left - 30, 13, 'advantage', {...RIGHT_ALIGNED, fill: GREY}),
        ...[...named].flatMap(
            ([length, defence]) => [stroke([[x(length), 18], [x(length), bottom]], {stroke: RULE}),
                                    label(x(length), 13, defence, CENTRED)]),
        stroke([[PLOT.left, bottom], [PLOT.right, bottom]]),
        ...Array.from({length: Math.floor(longest / tick) + 1}, (_, i) => i * tick)
            .flatMap(length => [stroke([[x(length), bottom], [x(length), bottom + 5]]),
                                label(x(length), bottom + 20, `${length}`, CENTRED)]),
        label((PLOT.left + PLOT.right) / 2, bottom + 40, 'taken branches in the clear (observed)',
              CENTRED),
        ...profiles.map((profile, row) => strip(
                            profile, points.filter(point => point.cell.profile === profile.name), x,
                            PLOT.top + row * pitch, pitch - PLOT.gap)));
    plot.setAttribute('role', 'group');
    return plot;
}

/** @param {string} [wanted] */
function showPlot(wanted = 'history') {
    const trainings =
        distinct(DATA.cells.map(cell => cell.training)).filter(each => pointsFor(each).length > 0);
    const training = trainings.includes(wanted) ? wanted : trainings[0];
    const points = pointsFor(training);
    const swept = points.some(point => checkOf(point.cell).counts);
    const runs = training ? `runs of ${training} training` : 'runs';
    const missing =
        `This trace has no ${runs} at other loop counts` +
        (points.length > 0 ? ', so only the usual lengths are shown.' : ', and nothing to plot.');

    setToggles('trainings', trainings.map(each => toggle(`${each} training`, each === training,
                                                         () => showPlot(each))));
    byId('plot-note').textContent =
        swept ? PLOT_NOTE
              : `${missing} "airlock demo --html FILE" makes such runs for history training.`;
    byId('plot').replaceChildren(...(points.length > 0 ? [plotPicture(points, training)] : []));
}
