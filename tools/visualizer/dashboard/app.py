"""The dashboard's web application. It only reads, and answers only requests that have the token.

Every address starts with one of two secrets. The token opens everything. The frame key opens only
the pages of cases. Those run a contest's own scripts, which can read the address of their page.
"""

import gc
import secrets
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

from plotly.offline import get_plotlyjs_version
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route

from ahc022.solver.errors import UserError
from ahc022.tester.core.files import digest_of
from ahc022.tester.core.picture import Scene
from ahc022.tester.store.run import Run
from ahc022.visualizer.case_page import case_page, drawn
from ahc022.visualizer.dashboard.results import Results
from ahc022.visualizer.dashboard.views import VIEWS, Measuring, Views
from ahc022.visualizer.dashboard.web_visualizer import WebVisualizer, media_type
from ahc022.visualizer.pages import render
from ahc022.visualizer.report.cards import Card, Section, blobs_of
from ahc022.visualizer.scenes import row_of_case, stored_scene

FIRST_VIEW_SECONDS = 2  # Loading a painter would slow the first view down, so it waits this long.
HOSTS = ("localhost", "127.0.0.1")
FRAMED = "frame-ancestors 'self'"
SANDBOXED = f"sandbox allow-scripts allow-downloads; {FRAMED}"
NO_TOKEN = "this address lacks the right token. Open the whole address that `ahc022 serve` printed"


class Dashboard:
    """Views are made in one thread, and cases are drawn in another.

    So requests take turns, and memory stays low: the C library holds some for each thread.
    """

    def __init__(self, results: Results, token: str, measuring: Measuring) -> None:
        self.results, self.measuring = results, measuring
        self.token, self.frame_key = token, digest_of(token.encode())[:32]
        self._viewing, self._drawing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._case_asked = threading.Event()

    def application(self) -> Starlette:
        own = [
            Route("/", self.view),
            Route("/stamp", self.stamp),
            Route("/input", self.input),
            Route("/output", self.output),
            Route("/plotly.js", self.plotly),
        ]
        framed = [
            Route("/case", self.case),
            Route("/visualizer", self.web_visualizer),
            Route("/saved/{name:path}", self.saved_file),
        ]
        mounts = Mount(f"/{self.token}", routes=own), Mount(f"/{self.frame_key}", routes=framed)
        return Starlette(
            routes=mounts,
            middleware=[
                Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS),
                Middleware(BaseHTTPMiddleware, dispatch=self._check_secret),
            ],
            exception_handlers=dict.fromkeys((UserError, OSError), lambda _, why: _notice(why)),
        )

    def warm_up(self) -> None:
        """Read the runs and load the painter, so that the first click does not wait for them."""
        self._viewing.submit(self._warm_up)

    def view(self, request: Request) -> Response:
        answer = self._viewing.submit(self._view, request.query_params).result()
        self._viewing.submit(gc.collect)  # A view's large arrays are held in cycles.
        return answer

    def stamp(self, request: Request) -> Response:
        return _answer(self.results.stamp(self.results.folders()), "text/plain")

    def case(self, request: Request) -> Response:
        run, scene = self._scene(request)
        self._case_asked.set()
        drawing = self._drawing.submit(drawn, self.results.bench, run.problem, scene).result()
        return _answer(case_page(scene, drawing), "text/html")

    def input(self, request: Request) -> Response:
        return _answer(self._scene(request)[1].input, "text/plain")

    def output(self, request: Request) -> Response:
        return _answer(self._scene(request)[1].games[0].output, "text/plain")

    def plotly(self, request: Request) -> Response:
        path = str(files("plotly") / "package_data/plotly.min.js")
        headers = {"Cache-Control": "max-age=31536000, immutable"}  # Its address has its version.
        return FileResponse(path, headers=headers, media_type="text/javascript")

    def web_visualizer(self, request: Request) -> Response:
        """The saved page may load its own files, and nothing else."""
        own = f"http://{request.url.netloc}/{self.frame_key}/saved/"
        policy = f"{SANDBOXED}; default-src {own} 'unsafe-inline' 'unsafe-eval' data: blob:"
        page = self._saved().page(self._scene(request)[1], own)
        return _answer(page, "text/html", policy + "; form-action 'none'")

    def saved_file(self, request: Request) -> Response:
        if not (path := self._saved().files.get(request.path_params["name"])):
            raise UserError("the visualizer has no such file")
        answer = _answer(path.read_bytes(), media_type(path.name))
        answer.headers["Access-Control-Allow-Origin"] = "*"  # A sandboxed page has no origin.
        return answer

    async def _check_secret(self, request: Request, answer: RequestResponseEndpoint) -> Response:
        given = request.scope["path"][1:].partition("/")[0].encode(errors="replace")
        if any(secrets.compare_digest(given, key.encode()) for key in (self.token, self.frame_key)):
            return await answer(request)
        return _notice(NO_TOKEN, 403)

    def _saved(self) -> WebVisualizer:
        if not (visualizer := self.results.visualizer):
            raise UserError("the settings name no web visualizer")
        return visualizer

    def _warm_up(self) -> None:
        """An error here is dropped, because the page that meets it again will show it."""
        for run in self.results.runs(self.results.folders())[0][-1:]:
            self._drawing.submit(self._load_painter, run)

    def _load_painter(self, run: Run) -> None:
        if not self._case_asked.wait(FIRST_VIEW_SECONDS):
            drawn(self.results.bench, run.problem, stored_scene(run, 0))

    def _view(self, keys: Mapping[str, str]) -> Response:
        view, status, views = keys.get("view") or "board", 200, None
        folders = self.results.folders()
        stamp = self.results.stamp(folders)
        try:
            views = Views(self.results, folders, keys, self.measuring)
            sections = views.sections(view)
        except (UserError, OSError) as error:
            sections, status = [Section("", [Card("Nothing to show", _sentence(error))])], 404
        runs = views.index.runs[::-1] if views else []
        heading = runs[0].problem.name if runs else "ahc022"
        page = render(
            "web/dashboard",
            blobs_of(sections),
            title=f"{VIEWS.get(view, view)} · {heading}",
            heading=heading,
            view=view,
            tabs=views.tabs(view) if views else VIEWS,
            menus=views.menus if views else {},
            sections=sections,
            runs=[run.name for run in runs],
            stamp=stamp,
            frame_key=self.frame_key,
            animated=self.results.visualizer is not None,
            plotly=get_plotlyjs_version(),
        )
        return _answer(page, "text/html", FRAMED, status)

    def _scene(self, request: Request) -> tuple[Run, Scene]:
        """The case as one or two runs played it. A run that has not played it is left out."""
        keys, store = request.query_params, self.results.bench.store
        names = dict.fromkeys([keys.get("of", ""), *filter(None, [keys.get("with")])])
        rows = {run: row_of_case(run, keys.get("case", "")) for run in map(store.open, names)}
        played = [(run, row) for run, row in rows.items() if row is not None]
        if not played:
            verb = "have" if len(names) > 1 else "has"
            raise UserError(f"run {' and run '.join(names)} {verb} not played this case")
        scene = stored_scene(*played[0], [run for run, _ in played[1:]])
        for absent in (run for run, row in rows.items() if row is None):
            game = scene.games[0]._replace(remark=f"Run {absent.name} has not played this case.")
            scene = scene._replace(games=[game])
        return played[0][0], scene


def _answer(
    content: str | bytes, kind: str, policy: str = SANDBOXED, status: int = 200
) -> Response:
    headers = {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",  # Otherwise a frame could read the token.
        "Cache-Control": "no-store",
    }
    body = content.encode(errors="replace") if isinstance(content, str) else content
    return Response(body, status, headers, kind)


def _notice(reason: object, status: int = 404) -> Response:
    page = render("web/notice", {}, title="ahc022", notice=_sentence(reason))
    return _answer(page, "text/html", status=status)


def _sentence(reason: object) -> str:
    return f"{str(reason)[:1].upper()}{str(reason)[1:]}."
