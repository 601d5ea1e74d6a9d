// The two drawings of a round: its lanes, and the history register.

const LANES = {
    left: 96,
    right: 1192,
    top: 19,
    pitch: 29,
    bar: 23,
    share: 40
};
const REGISTER = {
    top: 24,
    bar: 34,
    height: 66
};
const LETTER_WIDTH = 8.2;

/** The fills that GUEST and RING3 name. */
function patterns() {
    const tile = {width: 8, height: 8, patternUnits: 'userSpaceOnUse'};
    return svg('defs', {},
               svg('pattern', {id: 'stripes', ...tile, patternTransform: 'rotate(45)'},
                   box(0, 0, 8, 8, {fill: '#ffb454'}), box(0, 0, 3, 8, {fill: '#b84f00'})),
               svg('pattern', {id: 'dots', ...tile}, box(0, 0, 8, 8, {fill: '#b9ebd3'}),
                   svg('circle', {cx: 4, cy: 4, r: 1.6, fill: '#00593a'})));
}

/**
 * Where each step begins, and where the last ends. A phase is as wide as the root of its steps, or
 * the few branches of an exit would vanish beside the guest's hundreds.
 * @param {Round} round
 */
function edgesOf({phases}) {
    const weights = phases.map(phase => Math.sqrt(phase.end - phase.first));
    const unit = (LANES.right - LANES.left) / weights.reduce((sum, weight) => sum + weight);
    const edges = [LANES.left];

    phases.forEach(({first, end}, number) => {
        for (let index = first; index < end; index++)
            edges.push(edges[index] + unit * weights[number] / (end - first));
    });
    return edges;
}

/**
 * The longest of the texts that fits.
 * @param {string[]} texts @param {number} width
 */
function fitting(texts, width) {
    return texts.find(text => text.length * LETTER_WIDTH + 2 <= width) ?? '';
}

/**
 * A phase is named for the function that takes most of its branches.
 * @param {Round} round @param {Phase} phase
 */
function phaseName(round, phase) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const {from} of round.steps.slice(phase.first, phase.end)) {
        if (from?.function)
            counts.set(from.function, (counts.get(from.function) ?? 0) + 1);
    }
    const [name, count] = [...counts].sort((one, other) => other[1] - one[1])[0] ?? ['', 0];
    return phase.clear ? 'clear' : count > phase.branches / 2 ? name : '';
}

/** @param {Round} round @param {Phase} phase @param {number[]} edges @param {number} top */
function phaseBar(round, phase, edges, top) {
    const left = edges[phase.first];
    const width = edges[phase.end] - left;
    const name = phaseName(round, phase);
    const text =
        fitting([...(name ? [`${name}: ${phase.branches}`] : []), `${phase.branches}`], width);

    return svg('g', {},
               box(left, top, width, LANES.bar,
                   {fill: phase.clear ? phase.lane.fill : phase.lane.tint, stroke: INK}),
               label(left + width / 2, top + 16.5, text,
                     {...CENTRED, ...(phase.clear && {fill: '#fff', ...BOLD})}));
}

/**
 * Flags above the lanes, for the victim's address and for flushes that are no clear.
 * @param {Round} round @param {Step} step @param {number} index
 */
function flagOf(round, step, index) {
    if (index === round.moments.victim)
        return `◆ predicted ${placeName(round.cell, step.lookup?.predicted)}`;
    if (isAtVictim(round, step))
        return `◇ ${step.lane === GUEST ? 'plants' : 'learns'} ${placeName(round.cell, step.to)}`;
    if (step.lookup?.leftOut && index > round.moments.exit && index < round.moments.victim)
        return '⊘ left out';
    return step.lost > 0 ? '✕ flush' : '';
}

/** @param {Round} round @param {number[]} edges @param {(lane: Lane) => number} topOf */
function flags(round, edges, topOf) {
    let taken = LANES.right + LETTER_WIDTH;

    // From the right, so that the deciding branch keeps its place and the others make room.
    return [...round.steps.entries()].reverse().flatMap(([index, step]) => {
        const text = flagOf(round, step, index);
        if (text === '')
            return [];
        const x = (edges[index] + edges[index + 1]) / 2;
        const width = text.length * LETTER_WIDTH;
        const centre = Math.min(x, taken - LETTER_WIDTH - width / 2);
        const dot = svg('circle', {cx: tidy(x), cy: topOf(step.lane), r: 3.5});
        if (x - centre > 2 * width)
            return [dot];
        taken = centre - width / 2;
        return [
            label(centre, 12, text, {...CENTRED, ...(index === round.moments.victim && BOLD)}), dot,
            stroke([[centre, 15], [x, LANES.top + 2], [x, topOf(step.lane)]],
                   {'stroke-dasharray': '2 2'})
        ];
    });
}

/** @param {Round} round @param {number[]} edges @param {number} top */
function guestShare(round, edges, top) {
    const depth = profileOf(round.cell).depth;
    const bottom = top + LANES.share;
    const corners =
        round.steps
            .map((step, index) => [edges[index], bottom - step.guestLeft / depth * LANES.share])
            .filter((point, i, all) =>
                        point[1] !== all[i - 1]?.[1] || point[1] !== all[i + 1]?.[1]);

    return [
        label(0, top + 17, "guest's part", {'font-size': 13}),
        label(0, top + 32, 'of history', {'font-size': 13}),
        box(LANES.left, top, LANES.right - LANES.left, LANES.share, {fill: 'none', stroke: RULE}),
        stroke(
            [
                [LANES.left, bottom], ...corners, [LANES.right, corners[corners.length - 1][1]],
                [LANES.right, bottom]
            ],
            {fill: GUEST.fill}),
    ];
}

/** @param {Round} round */
function drawLanes(round) {
    const lanes = [
        GUEST, RING0, RING3,
        ...(round.phases.some(phase => phase.lane === FIRMWARE) ? [FIRMWARE] : [])
    ];
    const edges = edgesOf(round);
    /** @param {Lane} lane */
    const topOf = lane => LANES.top + lanes.indexOf(lane) * LANES.pitch;
    const shareTop = LANES.top + lanes.length * LANES.pitch;
    const height = shareTop + LANES.share + 10;
    const cursor = svg(
        'g', {}, stroke([[0, LANES.top - 2], [0, height - 8]], {stroke: '#fff', 'stroke-width': 5}),
        stroke(
            [
                [0, LANES.top - 2], [0, height - 8], [6, height - 1], [-6, height - 1],
                [0, height - 8]
            ],
            {fill: INK, 'stroke-width': 2}));

    const element =
        picture('The round on its lanes. The number in a bar counts its taken branches.', height,
                patterns(), ...lanes.flatMap(lane => {
                    const middle = topOf(lane) + LANES.bar / 2;
                    return [
                        box(0, middle - 8, 16, 16, {fill: lane.fill, stroke: INK}),
                        label(22, middle + 5, lane.name, BOLD),
                        stroke([[LANES.left, middle], [LANES.right, middle]], {stroke: RULE})
                    ];
                }),
                ...round.phases.slice(1).map(
                    (phase, before) => stroke([phase, round.phases[before]].map(
                        each => [edges[phase.first], topOf(each.lane) + LANES.bar / 2]))),
                ...round.phases.map(phase => phaseBar(round, phase, edges, topOf(phase.lane))),
                ...guestShare(round, edges, shareTop), ...flags(round, edges, topOf), cursor);

    return {
        element,
        height,
        /** @param {number} index */
        moveTo: index => cursor.setAttribute(
            'transform', `translate(${tidy((edges[index] + edges[index + 1]) / 2)})`),
        /** @param {number} x */
        stepAt: x => edges.slice(1, -1).filter(edge => edge <= x).length,
    };
}

/**
 * The newest branch enters on the right, as time runs in the lanes.
 * @param {Round} round @param {Step} step
 */
function drawRegister(round, step) {
    const depth = profileOf(round.cell).depth;
    const bounded = profileOf(round.cell).least_depth < depth;
    const slot = (LANES.right - LANES.left) / depth;
    const middle = REGISTER.top + REGISTER.bar / 2;
    const summary =
        `${step.guestLeft} of ${bounded ? 'at most ' : ''}${depth} branches are the guest's`;
    /** @type {{lane: Lane, count: number}[]} */
    const runs = [];
    for (const {lane, count} of step.history) {
        if (runs.at(-1)?.lane === lane)
            runs[runs.length - 1].count += count;
        else
            runs.push({lane, count});
    }

    let left = LANES.right;
    const bars = runs.map(({lane, count}) => {
        left -= count * slot;
        return {lane, count, left, width: count * slot};
    });
    const ticks =
        slot < 4 ? []
                 : Array.from(
                       {length: depth - 1},
                       (_, i) =>
                           `M${tidy(LANES.left + (i + 1) * slot)} ${REGISTER.top}v${REGISTER.bar}`);

    return picture(
        `The history register: ${summary}`, REGISTER.height, label(0, middle - 3, 'history', BOLD),
        label(0, middle + 13, 'modelled', {fill: GREY, 'font-size': 12}),
        label(LANES.left, 17, '← oldest falls out', {fill: GREY}),
        label((LANES.left + LANES.right) / 2, 17, summary, {...CENTRED, ...BOLD, 'font-size': 16}),
        label(LANES.right, 17, '← newest enters', {...RIGHT_ALIGNED, fill: GREY}),
        ...bars.map(
            bar => box(bar.left, REGISTER.top, bar.width, REGISTER.bar,
                       {fill: bar.lane.fill, 'data-lane': bar.lane.name, 'data-count': bar.count})),
        svg('path', {d: ticks.join(''), stroke: '#fff', 'stroke-opacity': 0.55}),
        box(LANES.left, REGISTER.top, LANES.right - LANES.left, REGISTER.bar,
            {fill: 'none', stroke: INK}),
        ...bars.flatMap(bar => {
            const text = fitting([`${bar.lane.name}: ${bar.count}`, `${bar.count}`], bar.width - 8);
            const width = text.length * LETTER_WIDTH + 6;
            const centre = bar.left + bar.width / 2;
            return text === '' ? [] : [
                box(centre - width / 2, middle - 10, width, 20, {fill: '#fff', rx: 3}),
                label(centre, middle + 5, text, CENTRED)
            ];
        }));
}

/**
 * Both drawings as one that stands alone, for a slide.
 * @param {Round} round @param {number} index
 */
function drawPoster(round, index) {
    const margin = 16;
    const lanes = drawLanes(round);
    const {cell, bit} = round;
    const title = `${cellTitle(cell)}: ${cell.verdict} (modelled). The guest's bit is ${bit}.`;
    const height = 36 + lanes.height + REGISTER.height + 2 * margin;
    /** @param {Element} drawing @param {number} top */
    const part = (drawing, top) =>
        svg('g', {transform: `translate(0 ${top})`}, ...drawing.children);

    lanes.moveTo(index);
    const poster = picture(
        title, height, box(-margin, -margin, PICTURE_WIDTH + 2 * margin, height, {fill: '#fff'}),
        label(0, 16, title, {...BOLD, 'font-size': 19}), part(lanes.element, 36),
        part(drawRegister(round, round.steps[index]), 36 + lanes.height));
    poster.setAttribute('viewBox',
                        `${- margin} ${- margin} ${PICTURE_WIDTH + 2 * margin} ${height}`);
    return new XMLSerializer().serializeToString(poster).replaceAll('><', '>\n<') + '\n';
}
