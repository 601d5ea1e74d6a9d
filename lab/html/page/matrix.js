// The matrix, and the list of all runs.

const MATRIX_NOTE = '"Linux" marks the defence that Linux chooses by default. The trace is real, ' +
                    'but an emulator does not speculate: the predictor is a model.';
const BSE_NOTE =
    'The bse rows illustrate a published outcome: the rule behind them is a guess at ' +
    'its cause, and no evidence.';
const NO_MATRIX = 'The attacker ran no experiment in this trace, so there is nothing to model. ' +
                  '"All runs" has what the checker saw.';

/** @param {Cell} cell @param {Child[]} children */
function cellLink(cell, ...children) {
    return html('a',
                {href: `#${cell.id}`, class: `verdict ${cell.verdict}`, title: cellSummary(cell)},
                ...children);
}

/** @param {string} name @param {string | undefined} gloss @param {Attributes} [attributes] */
function heading(name, gloss, attributes) {
    return html('th', {scope: 'col', ...attributes}, name, html('small', {}, gloss ?? ''));
}

/**
 * Runs with other counts belong in the plot, unless the trace has no others.
 * @param {Profile} profile
 */
function matrixCells(profile) {
    const cells = DATA.cells.filter(cell => cell.profile === profile.name);
    const usual = cells.filter(cell => !checkOf(cell).counts && cell.rounds > 0);
    return usual.length > 0 ? usual : cells;
}

/**
 * Linux's decision, if it is for this cell's defence. Against a sibling, the flush is not what
 * counts.
 * @param {Cell} cell
 */
function linuxChoice(cell) {
    return DATA.linux.find(choice => cell.stibp === undefined &&
                                     choice.profile === profileOf(cell).base &&
                                     choice.defence === columnOf(cell));
}

/** @param {Cell | undefined} cell */
function matrixCell(cell) {
    if (!cell)
        return html('td', {class: 'note'}, 'not run');
    const choice = linuxChoice(cell);
    const chosen = choice ? [html('span', {class: 'linux', title: choice.reason}, 'Linux')] : [];
    return html('td', {},
                cellLink(cell, html('span', {}, verdictText(cell)), ...chosen,
                         html('small', {}, cell.cause ? '' : cell.advantage.toFixed(2))));
}

/** @param {Profile} profile @param {string[]} columns */
function matrixRows(profile, columns) {
    const cells = matrixCells(profile);
    const trainings = distinct(cells.map(rowOf));
    const rows = trainings.map(
        training => html(
            'tr', {}, html('th', {scope: 'row', title: GLOSSES[training] ?? ''}, training),
            ...columns.map(column => matrixCell(cells.find(cell => rowOf(cell) === training &&
                                                                   columnOf(cell) === column)))));
    const tags = profile.tags_guest ? 'guest tagged' : 'guest not tagged';
    const base = profile.base === profile.name ? '' : `, on ${profile.base}'s exit path`;

    rows[0].prepend(
        heading(profile.name,
                `history of ${depthText(profile)}${profile.assumed ? '?' : ''}, ${tags}${base}`,
                {scope: 'rowgroup', rowspan: rows.length}));
    return html('tbody', {}, ...rows);
}

/** @param {string[]} columns */
function headingRow(columns) {
    return html('thead', {},
                html('tr', {}, heading('CPU', '', {style: 'width: 13rem'}),
                     heading('Training', '', {style: 'width: 8.5rem'}),
                     ...columns.map(name => heading(name, GLOSSES[name]))));
}

/** @param {Profile[]} profiles */
function matrixTable(profiles) {
    const columns = distinct(profiles.flatMap(matrixCells).map(columnOf));

    return html('table', {}, headingRow(columns),
                ...profiles.map(profile => matrixRows(profile, columns)));
}

function showMatrix() {
    const architectures = distinct(DATA.profiles.map(profile => profile.architecture));
    const tables = architectures.map(
        each => matrixTable(DATA.profiles.filter(profile => profile.architecture === each)));
    const cells = DATA.profiles.flatMap(matrixCells);
    const notes = Object.entries(BASES)
                      .filter(([basis]) => cells.some(cell => cell.basis === basis && !cell.cause))
                      .map(([, {meaning}]) => meaning);

    notes.push(...distinct(cells.flatMap(cell => cell.cause ? `Unclear: ${cell.cause}` : [])));
    if (cells.some(cell => cell.training === 'bse'))
        notes.push(BSE_NOTE);
    byId('matrix').replaceChildren(...tables);
    showMachine();
    byId('matrix-legend').textContent =
        cells.length > 0 ? [...notes, MATRIX_NOTE].join(' ') : NO_MATRIX;

    // Such a cell would otherwise read as a hole in Linux.
    const choices =
        cells.filter(cell => cell.verdict === 'steered').flatMap(cell => linuxChoice(cell) ?? []);
    const reasons = distinct(choices).map(({defence, profile, reason}) =>
                                              `Why ${defence} on ${profile}? ${reason}`);
    byId('matrix-reasons').replaceChildren(...reasons.map(text => html('p', {}, text)));
}

/** @param {Check} check */
function runRow(check) {
    const passed = check.defence === 'none' ? 'passed: no flush selected' : 'passed';
    const texts = [
        check.scenario, check.engine, check.profile ?? 'its own', defenceText(check),
        check.vm_exits, check.flushes, check.violations, rangeText(check.clear_branches)
    ];
    const links = DATA.cells.filter(cell => cell.scenario === check.scenario).map(cell => {
        const name = `${cell.profile}, ${cell.training}`;
        return cellLink(cell, `${name}: ${verdictText(cell)} ${cell.advantage.toFixed(2)}`);
    });

    return html(
        'tr', {}, ...texts.map(text => html('td', {}, String(text))),
        html('td', {}, check.objection ? html('b', {}, `FAILED: ${check.objection}`) : passed),
        html('td', {}, ...links));
}

function showRuns() {
    const failed = DATA.checks.filter(check => check.objection).length;

    byId('runs').replaceChildren(html(
        'table', {},
        html('thead', {},
             html('tr', {}, ...['Run', 'Engine', 'CPU', 'Defence'].map(name => heading(name, '')),
                  ...['Exits', 'Flushes', 'Missed', 'Clear', 'Checker'].map(
                      name => heading(name, 'observed')),
                  heading('Verdict and advantage', 'modelled'))),
        html('tbody', {}, ...DATA.checks.map(runRow))));
    byId('kernel').hidden = !DATA.checks[0]?.kernel;
    byId('kernel').textContent = `The hypervisor here is Linux ${DATA.checks[0]?.kernel}`;
    byId('objection').hidden = failed === 0;
    byId('objection').textContent =
        `The checker objects to ${counted(failed, 'run', 'runs')}: see All runs`;
}
