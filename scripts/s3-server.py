"""Serves OpenStack Swift's S3 API on loopback, in one process. Takes a folder, a port, an access key and its secret."""
import logging
import os
import sys
from array import array

import eventlet
import eventlet.wsgi
from swift.common import utils

folder, port, access_key, secret_key = sys.argv[1:]

# Swift would otherwise want /etc/swift and the machine's syslog.
utils.HASH_PATH_SUFFIX = b'tests'
utils.ThreadSafeSysLogHandler = lambda *_, **__: logging.NullHandler()
utils.eventlet_monkey_patch()

from swift.account.server import AccountController
from swift.common.http_protocol import SwiftHttpProtocol
from swift.common.middleware import listing_formats, tempauth
from swift.common.middleware.s3api import s3api
from swift.common.ring import RingData
from swift.container.server import ContainerController
from swift.obj.mem_server import ObjectController
from swift.proxy.server import Application


class Cache:
    """In place of memcached."""

    def __init__(self):
        self.values = {}

    def get(self, key, **_):
        return self.values.get(key)

    def set(self, key, value, **_):
        self.values[key] = value

    def delete(self, key, **_):
        self.values.pop(key, None)


def serve(listener, app):
    eventlet.wsgi.server(
        listener, app, utils.NullLogger(), protocol=SwiftHttpProtocol, capitalize_response_headers=False
    )


os.makedirs(f'{folder}/disk')
conf = {'swift_dir': folder, 'devices': folder, 'mount_check': 'false', 'account_autocreate': 'true'}
for name, controller in (('account', AccountController), ('container', ContainerController), ('object', ObjectController)):
    listener = eventlet.listen(('127.0.0.1', 0))
    device = {'id': 0, 'region': 1, 'zone': 1, 'ip': '127.0.0.1', 'port': listener.getsockname()[1], 'device': 'disk'}
    RingData([array('H', [0, 0])], [device], 31).save(f'{folder}/{name}.ring.gz')
    eventlet.spawn(serve, listener, controller(conf))

app = tempauth.filter_factory({f'user_{access_key.replace(":", "_")}': f'{secret_key} .admin'})(Application(conf))
# Pages are short, so that every test with a few files crosses one.
app = s3api.filter_factory({'max_bucket_listing': '7', 'allow_multipart_uploads': 'false'})(app)
app = listing_formats.filter_factory({})(app)
cache = Cache()
listener = eventlet.listen(('127.0.0.1', int(port)))
print('ready', flush=True)
serve(listener, lambda environ, respond: app(dict(environ, **{'swift.cache': cache}), respond))
