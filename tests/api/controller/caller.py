"""Calls one replica's webhook as an API server would."""

import contextlib
import http.client
import json
import re
import ssl

from lab.ports import LOOPBACK
from lab.waiting import PATIENCE_SECONDS

TRUSTING = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TRUSTING.check_hostname, TRUSTING.verify_mode = False, ssl.CERT_NONE


def connect(controller):
    link = http.client.HTTPSConnection(LOOPBACK, controller.webhook_port, timeout=PATIENCE_SECONDS, context=TRUSTING)
    link.connect()
    link.auto_open = False
    return contextlib.closing(link)


def ask(link, body, path="/mutate", method="POST"):
    link.request(method, path, json.dumps(body) if isinstance(body, dict) else body)
    reply = link.getresponse()
    return reply.status, reply.read().decode()


def post(controller, *request, **options):
    with connect(controller) as link:
        return ask(link, *request, **options)


def review(pod, **more):
    request = {"uid": "1", "operation": "CREATE", "namespace": "default", "resource": {"resource": "pods"}}
    return {
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {**request, "object": pod, **more},
    }


def dropped(controller):
    """By reason, less those at zero."""
    found = re.findall(r'dropped_requests_total\{reason="(\w+)"\} ([1-9]\d*)', controller.page("/metrics")[1])
    return {reason: int(count) for reason, count in found}
