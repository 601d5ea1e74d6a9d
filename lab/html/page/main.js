// Which view is shown, by the address bar and the keyboard.

const VIEWS = ['matrix', 'round', 'plot', 'runs'];
const REMEMBER_MILLISECONDS = 150;

/** @type {Record<string, [number, number]>} */
const ARROWS = {
    arrowup: [-1, 0],
    arrowdown: [1, 0],
    arrowleft: [0, -1],
    arrowright: [0, 1]
};

let view = '';
let cameFrom = 'matrix';
let rememberTimer = 0;

/** After a pause, since browsers refuse to change the address as fast as a key repeats. */
function rememberPlace() {
    clearTimeout(rememberTimer);
    rememberTimer = setTimeout(() => {
        if (view === 'round' && shown.round)
            history.replaceState(null, '',
                                 `#${shown.round.cell.id}/${shown.round.bit}/${shown.index + 1}`);
    }, REMEMBER_MILLISECONDS);
}

/** @param {string} name */
function showView(name) {
    const links = [...byId(`view-${name}`).querySelectorAll('a')];
    const visited =
        view === 'round' && links.find(link => link.getAttribute('href') === `#${shown.cell?.id}`);

    cameFrom = name === 'round' ? cameFrom : name;
    view = name;
    for (const each of VIEWS) {
        byId(`view-${each}`).hidden = each !== name;
        document.querySelector(`[data-view=${each}]`)
            ?.setAttribute('aria-current', String(each === name));
    }
    (visited || byId(`view-${name}`).querySelector('h2'))?.focus();
}

/** The cell with most to teach: a clear that is too short. */
function firstCell() {
    return DATA.cells.find(cell => cell.verdict === 'steered' && cell.training === 'history' &&
                                   clearLength(cell)) ??
           DATA.cells[0];
}

/**
 * #VIEW, or #PROFILE/TRAINING/DEFENCE[/BIT[/STEP]], where STEP may also be exit, flush or victim.
 */
function followAddress() {
    const parts = location.hash.slice(1).split('/');
    const [bit, step] = parts.slice(3);
    const named = DATA.cells.find(cell => cell.id === parts.slice(0, 3).join('/'));
    const cell = named ?? (parts[0] === 'round' && !shown.cell ? firstCell() : undefined);

    clearTimeout(rememberTimer);
    setPlaying(false);
    if (cell) {
        openRound(cell, cell.shown[1] && (bit !== '0' || !cell.shown[0]) ? 1 : 0);
        goTo(Number(shown.round?.moments[step] ?? parseInt(step, 10) - 1) || 0);
    }
    const wanted = cell ? 'round' : parts[0];
    showView(VIEWS.includes(wanted) && (wanted !== 'round' || shown.cell) ? wanted : 'matrix');
}

/**
 * Moves the focus among the links of these rows.
 * @param {Element[]} rows @param {number} down @param {number} right
 */
function moveInGrid(rows, down, right) {
    const grid = rows.map(row => [...row.querySelectorAll('a')]);
    const focused = /** @type {HTMLAnchorElement} */ (document.activeElement);
    const row = grid.findIndex(links => links.includes(focused));
    const links = row < 0 ? grid[0] : grid[row + down];
    const column = row < 0 ? 0 : grid[row].indexOf(focused) + right;

    links?.[Math.min(column, links.length - 1)]?.focus();
}

/** @param {string} key @returns {(() => void) | undefined} */
function actionFor(key) {
    const wanted = key === 'escape' ? cameFrom : VIEWS[Number(key) - 1];
    if (wanted)
        return () => { location.hash = wanted; };
    if (view === 'round')
        return ROUND_ACTIONS.find(action => action.keys.includes(key))?.act;
    if (key in ARROWS && view !== 'runs')
        return () => moveInGrid([...byId(view).querySelectorAll('tbody tr, g')], ...ARROWS[key]);
    return undefined;
}

document.addEventListener('keydown', event => {
    const act = event.ctrlKey || event.altKey || event.metaKey ? undefined
                                                               : actionFor(event.key.toLowerCase());
    if (act) {
        event.preventDefault();
        act();
    }
});
window.addEventListener('hashchange', followAddress);

nameCells();
showMatrix();
showPlot();
showRuns();
wireRound();
followAddress();
