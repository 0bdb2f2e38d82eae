"""Django's admin, with one user. Takes the path of a new database, and prints its port."""

import os
import sys

import django
from django.conf import settings

APPS = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]

settings.configure(
    SECRET_KEY="for tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[{
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": [
            "django.template.context_processors.request",
            "django.contrib.auth.context_processors.auth",
            "django.contrib.messages.context_processors.messages",
        ]},
    }],
)
django.setup()

# These need the settings.
from django.contrib import admin
from django.contrib.auth import models, signals
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler, get_wsgi_application
from django.http import JsonResponse
from django.urls import path

sign_ins = []
signals.user_logged_in.connect(lambda user, **_: sign_ins.append(user.username), weak=False)
urlpatterns = [path("admin/", admin.site.urls), path("sign-ins", lambda _: JsonResponse(sign_ins, safe=False))]

call_command("migrate", verbosity=0)
models.User.objects.create_superuser("admin", password=os.environ["ADMIN_PASSWORD"])
server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
server.set_app(StaticFilesHandler(get_wsgi_application()))
print(server.server_port, flush=True)
server.serve_forever()
