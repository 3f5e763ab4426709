"""Django's settings. Users set environment variables; see docs/reference/settings.md."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

import django_stubs_ext
from django.http.request import split_domain_port

from grading.core.config import Config
from grading.core.limits import ISSUE
from patchbench_site import environment

django_stubs_ext.monkeypatch()

HARNESS = Config.from_environment()
DEMO_REPOSITORIES = HARNESS.home / "repositories"

# A wheel carries templates and static files inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent

DEBUG = False
SECRET_KEY = environment.secret_key(HARNESS.home)
DATABASES = {"default": environment.database(HARNESS.home)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SHARED_REDIS_URL = environment.shared_redis_url()
REDIS_SOCKET = environment.redis_socket(HARNESS.home)
RQ_QUEUES = {
    queue: {"URL": SHARED_REDIS_URL or f"unix://{quote(str(REDIS_SOCKET))}", "SERIALIZER": "json"}
    for queue in ("quick", "fetch", "mine", "model", "verify")
}

_url = environment.public_url()
PUBLIC_URL = f"{_url.scheme}://{_url.netloc}" if _url else ""
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *([split_domain_port(_url.netloc)[0]] if _url else [])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if _url else []
PROXIES = environment.proxies()

_https = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://") if _https else None
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _https else None
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https

INSTALLED_APPS = [
    "curation",
    "axes",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "curation.views.health.health_endpoint",
    "django.middleware.gzip.GZipMiddleware",
    "patchbench_site.middleware.content_policy",
    "django.middleware.security.SecurityMiddleware",
    "patchbench_site.middleware.static_files",
    "curation.views.api.entrance.api_entrance",
    "patchbench_site.middleware.upload_limit",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "curation.views.forms.scripted.ScriptedRedirectMiddleware",
    "curation.views.forms.way_back.NearestPageMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "curation.views.forms.way_back.LoginMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "curation.views.forms.once.OnceMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "curation.views.full_disk.FullDiskMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "curation.views.urls"
CSRF_FAILURE_VIEW = "curation.views.forms.way_back.csrf_failure"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "OPTIONS": {
            "builtins": ["curation.templatetags.form_tokens"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "curation.views.pages.frame",
            ],
        },
    }
]

# Room for an issue past its limit, in any script and URL-encoded, so that the refusal can name it.
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * ISSUE.most

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
STATIC_ROOT = HARNESS.home / "static"
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"},
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "curation.views.accounts.deactivated.DeactivatedBackend",
    "django.contrib.auth.backends.ModelBackend",
]

AXES_HANDLER = "curation.views.accounts.login_limits.Limits"
AXES_USERNAME_CALLABLE = "curation.views.accounts.login_limits.account"
AXES_CLIENT_IP_CALLABLE = "curation.views.accounts.login_limits.source"
AXES_LOCKOUT_CALLABLE = "curation.views.accounts.login_limits.refusal"
AXES_COOLOFF_TIME = timedelta(minutes=15)  # The login page names it.
# A login forgets the failures of its own account from its own address, and no others.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
# Only the handler refuses, and a refused attempt is not counted.
AXES_LOCK_OUT_AT_FAILURE = AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_SENSITIVE_PARAMETERS = ["username", "csrfmiddlewaretoken"]

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "axes": {"level": "ERROR"}},
}
