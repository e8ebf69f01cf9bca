"""The dashboard's web application. It answers only GET, and only to this machine's own names."""

import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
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
from ahc022.tester.core.measure import Measure
from ahc022.tester.core.picture import Scene
from ahc022.tester.store.run import Run
from ahc022.visualizer.case_page import case_page, drawn
from ahc022.visualizer.dashboard.results import Results
from ahc022.visualizer.dashboard.views import VIEWS, Views
from ahc022.visualizer.dashboard.web_visualizer import WebVisualizer, media_type
from ahc022.visualizer.pages import render
from ahc022.visualizer.report.cards import Card, Section, blobs_of
from ahc022.visualizer.scenes import row_of_case, stored_scene

HOSTS = ("localhost", "127.0.0.1")
FRAMED = "frame-ancestors 'self'"
SANDBOXED = f"sandbox allow-scripts allow-downloads; {FRAMED}"


class Dashboard:
    """Its methods are called in threads. One view is made at a time, and one case beside it."""

    def __init__(
        self,
        results: Results,
        visualizer: WebVisualizer | None = None,
        against: Against | None = None,
        measure: Measure | None = None,
    ) -> None:
        self.results, self.visualizer = results, visualizer
        self.against, self.measure = against, measure
        self._viewing, self._drawing = threading.Lock(), threading.Lock()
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
        with suppress(UserError, OSError):  # the page will say so
            with self._viewing:
                runs = self.results.store(self.results.folders()).runs()
            if runs and len(runs[-1].cases):
                with self._drawing:
                    drawn(self.results.contest, runs[-1].problem, stored_scene(runs[-1], 0))

    def view(self, request: Request) -> Response:
        keys = request.query_params
        view, status, views = keys.get("view") or "board", 200, None
        with self._viewing:
            folders = self.results.folders()
            stamp = self.results.stamp(folders)
            try:
                store = self.results.store(folders)
                views = Views(store, folders, keys, self.against, self.measure)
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
                choices=views.choices if views else [],
                sections=sections,
                runs=[run.name for run in runs],
                stamp=stamp,
                animated=self.visualizer is not None,
                plotly=get_plotlyjs_version(),
            )
        return _answer(page, "text/html", FRAMED, status)

    def stamp(self, request: Request) -> Response:
        return _answer(self.results.stamp(self.results.folders()), "text/plain")

    def case(self, request: Request) -> Response:
        run, scene = self._scene(request.query_params)
        with self._drawing:
            page = case_page(scene, drawn(self.results.contest, run.problem, scene))
        return _answer(page, "text/html")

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

    def _scene(self, keys: Mapping[str, str]) -> tuple[Run, Scene]:
        store = self.results.contest.store
        run, others = store.open(keys.get("of", "")), []
        if keys.get("with"):
            others.append(store.open(keys["with"]))
        return run, stored_scene(run, row_of_case(run, keys.get("case", "")), others)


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
