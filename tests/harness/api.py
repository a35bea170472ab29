"""A Kubernetes client on one kept-alive connection, so that a write costs only its round trip."""

import json
import ssl
import time
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any

Object = dict[str, Any]

_LONGEST_IDLE = 60  # The API server hangs up after 90 s.


class ApiError(HTTPException):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status} {message}")
        self.status = status


def collection_path(api_version: str, kind: str, namespace: str | None = None) -> str:
    plural = (kind.lower() + ("es" if kind.endswith("s") else "s")).replace("policys", "policies")
    group = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
    return f"{group}/namespaces/{namespace}/{plural}" if namespace else f"{group}/{plural}"


def _collection(obj: Object) -> str:
    return collection_path(obj["apiVersion"], obj["kind"], obj["metadata"].get("namespace"))


def _path(obj: Object) -> str:
    return f"{_collection(obj)}/{obj['metadata']['name']}"


class Api:
    """For one thread. Methods that take an object use its kind, namespace and name to find it."""

    def __init__(self, address: str, authority_pem: str, token: str = "", certificate: Path | None = None) -> None:
        """`address` is HOST:PORT. The file `certificate` holds a client certificate and its key."""
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.load_verify_locations(cadata=authority_pem)
        if certificate:
            tls.load_cert_chain(certificate)
        self._connection = HTTPSConnection(address, context=tls, timeout=30)
        self._credentials = {"Authorization": f"Bearer {token}"} if token else {}
        self._last_used = time.monotonic()
        self.warnings: list[str] = []  # Of the last response.

    def request(self, method: str, path: str, body: Object | None = None, media: str = "application/json") -> bytes:
        headers = self._credentials | {"Content-Type": media}
        if time.monotonic() - self._last_used > _LONGEST_IDLE:
            self.close()
        self._last_used = time.monotonic()
        try:
            self._connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
            response = self._connection.getresponse()
            content = response.read()
        except BaseException:
            self.close()
            raise
        self.warnings = response.headers.get_all("Warning") or []
        if response.status >= 300:
            raise ApiError(response.status, f"{method} {path}: {content.decode()}")
        return content

    def close(self) -> None:
        """The next request connects again."""
        self._connection.close()

    def get(self, obj: Object) -> Object:
        return self._object("GET", _path(obj))

    def items(self, api_version: str, kind: str, namespace: str | None = None) -> list[Object]:
        return list(self._object("GET", collection_path(api_version, kind, namespace))["items"])

    def create(self, obj: Object) -> Object:
        return self._object("POST", _collection(obj), obj)

    def replace(self, obj: Object) -> Object:
        return self._object("PUT", _path(obj), obj)

    def apply(self, obj: Object, *, dry_run: bool = False) -> Object:
        """Creates or updates, by server-side apply."""
        query = "fieldManager=harness&force=true" + ("&dryRun=All" if dry_run else "")
        return self._object("PATCH", f"{_path(obj)}?{query}", obj, "application/apply-patch+yaml")

    def patch_status(self, obj: Object, status: Object) -> Object:
        return self._object("PATCH", f"{_path(obj)}/status", {"status": status}, "application/merge-patch+json")

    def delete(self, obj: Object) -> None:
        self.request("DELETE", _path(obj))

    def wait_for_change(self, obj: Object) -> None:
        """Since that version of it."""
        metadata = obj["metadata"]
        query = (
            f"watch=true&resourceVersion={metadata['resourceVersion']}&fieldSelector=metadata.name={metadata['name']}"
        )
        try:
            self._connection.request("GET", f"{_collection(obj)}?{query}", headers=self._credentials)
            event = json.loads(self._connection.getresponse().readline())
            assert event["type"] == "MODIFIED", event
        finally:
            self.close()

    def _object(self, method: str, path: str, body: Object | None = None, media: str = "application/json") -> Object:
        return dict(json.loads(self.request(method, path, body, media)))
