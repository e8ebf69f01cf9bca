"""The dashboard's web application. It answers only GET, and only to this machine's own names."""

import gc
import secrets
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

from plotly.offline import get_plotlyjs_version
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import Against
from ahc022.tester.core.picture import Scene
from ahc022.tester.core.problem import Measure
from ahc022.tester.store.run import Run
from ahc022.visualizer.case_page import case_page, drawn
from ahc022.visualizer.dashboard.results import Results
from ahc022.visualizer.dashboard.views import VIEWS, Views
from ahc022.visualizer.dashboard.web_visualizer import WebVisualizer, media_type
from ahc022.visualizer.pages import render
from ahc022.visualizer.report.cards import Card, Section, blobs_of
from ahc022.visualizer.scenes import row_of_case, stored_scene

FIRST_VIEW_SECONDS = 2  # Loading a painter takes the interpreter, so it waits for that.
HOSTS = ("localhost", "127.0.0.1")
FRAMED = "frame-ancestors 'self'"
SANDBOXED = f"sandbox allow-scripts allow-downloads; {FRAMED}"


class Dashboard:
    """Views are made in one thread and cases in another, whichever of Starlette's asks for them.

    That keeps them in turn, and bounds the memory, since the C library keeps some for each thread.
    """

    def __init__(
        self,
        results: Results,
        visualizer: WebVisualizer | None = None,
        against: Against | None = None,
        measure: Measure | None = None,
    ) -> None:
        self.results, self.visualizer = results, visualizer
        self.against, self.measure = against, measure
        self._viewing, self._drawing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._case_asked = threading.Event()
        # A sandboxed page has no origin, so any site may read what it may. None can guess this.
        self._saved = f"/visualizer/{secrets.token_urlsafe()}/"

    def application(self) -> Starlette:
        routes = [
            Route("/", self.view),
            Route("/stamp", self.stamp),
            Route("/case", self.case),
            Route("/input", self.input),
            Route("/output", self.output),
            Route("/plotly.js", self.plotly),
        ]
        if self.visualizer:
            routes.append(Route("/visualizer", self.animated))
            routes.append(Route(self._saved + "{name:path}", self.saved_file))
        return Starlette(
            routes=routes,
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS)],
            exception_handlers={UserError: _refusal, OSError: _refusal},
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
        run, scene = self._scene(request.query_params)
        self._case_asked.set()
        drawing = self._drawing.submit(drawn, self.results.bench, run.problem, scene).result()
        return _answer(case_page(scene, drawing), "text/html")

    def input(self, request: Request) -> Response:
        return _answer(self._scene(request.query_params)[1].input, "text/plain")

    def output(self, request: Request) -> Response:
        return _answer(self._scene(request.query_params)[1].games[0].output, "text/plain")

    def plotly(self, request: Request) -> Response:
        path = str(files("plotly") / "package_data/plotly.min.js")
        headers = {"Cache-Control": "max-age=31536000, immutable"}  # its address has its version
        return FileResponse(path, headers=headers, media_type="text/javascript")

    def animated(self, request: Request) -> Response:
        """The saved page may load its own files, and nothing else."""
        assert self.visualizer
        own = f"http://{request.url.netloc}{self._saved}"
        policy = f"{SANDBOXED}; default-src {own} 'unsafe-inline' 'unsafe-eval' data: blob:"
        page = self.visualizer.page(self._scene(request.query_params)[1], self._saved)
        return _answer(page, "text/html", policy + "; form-action 'none'")

    def saved_file(self, request: Request) -> Response:
        assert self.visualizer
        if not (path := self.visualizer.files.get(request.path_params["name"])):
            raise UserError("the visualizer has no such file")
        answer = _answer(path.read_bytes(), media_type(path.name))
        answer.headers["Access-Control-Allow-Origin"] = "*"
        return answer

    def _warm_up(self) -> None:
        """An error here is dropped, as the page that meets it again will name it."""
        for run in self.results.store(self.results.folders()).runs()[-1:]:
            self._drawing.submit(self._load_painter, run)

    def _load_painter(self, run: Run) -> None:
        if not self._case_asked.wait(FIRST_VIEW_SECONDS):
            drawn(self.results.bench, run.problem, stored_scene(run, 0))

    def _view(self, keys: Mapping[str, str]) -> Response:
        view, status, views = keys.get("view") or "board", 200, None
        folders = self.results.folders()
        stamp = self.results.stamp(folders)
        try:
            views = Views(self.results.store(folders), folders, keys, self.against, self.measure)
            sections = views.sections(view)
        except (UserError, OSError) as error:
            sections, status = [Section("", [Card("Nothing to show", _sentence(error))])], 404
        runs = views.index.runs[::-1] if views else []
        heading = runs[0].problem.name if runs else Path.cwd().name
        page = render(
            "web/dashboard",
            blobs_of(sections),
            title=f"{VIEWS.get(view, view)} · {heading}",
            heading=heading,
            view=view,
            views=VIEWS,
            menus=views.menus if views else {},
            sections=sections,
            runs=[run.name for run in runs],
            stamp=stamp,
            animated=self.visualizer is not None,
            plotly=get_plotlyjs_version(),
        )
        return _answer(page, "text/html", FRAMED, status)

    def _scene(self, keys: Mapping[str, str]) -> tuple[Run, Scene]:
        """Where the run beside has not played the case, it is shown alone."""
        store = self.results.bench.store
        run = store.open(keys.get("of", ""))
        row = row_of_case(run, keys.get("case", ""))
        other = store.open(keys["with"]) if keys.get("with") else None
        if other and run.cases["key"][row] not in other.cases["key"]:
            scene = stored_scene(run, row)
            game = scene.games[0]._replace(remark=f"Run {other.name} has not played this case.")
            return run, scene._replace(games=[game])
        return run, stored_scene(run, row, [other] if other else [])


def _answer(
    content: str | bytes, kind: str, policy: str = SANDBOXED, status: int = 200
) -> Response:
    headers = {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
    body = content.encode(errors="replace") if isinstance(content, str) else content
    return Response(body, status, headers, kind)


def _refusal(request: Request, error: Exception) -> Response:
    page = render("web/notice", {}, title=_sentence(error))
    return _answer(page, "text/html", status=404)


def _sentence(error: Exception) -> str:
    return f"{str(error)[:1].upper()}{str(error)[1:]}."
