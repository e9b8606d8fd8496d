"""A real MediaWiki on loopback: Debian's package, SQLite and PHP's own server."""

import os
import re
import secrets
import shutil
import subprocess
import time
from pathlib import Path
from xml.etree.ElementTree import fromstring

import httpx
import pytest

from chemwiki.live.api import PASSWORD_VARIABLE, USER_VARIABLE, Wiki

SOURCE = Path(os.environ.get("MEDIAWIKI_DIR", "/usr/share/mediawiki"))
PUBLISHER = "Curator@publisher"
"""May edit every page, the MediaWiki namespace too."""
EDITOR = "Curator@editor"
"""May edit ordinary pages only."""
COLLEAGUE = "Colleague@setup"
"""Another account, which `MediaWiki.save` edits as."""

_SETTINGS = """<?php
$wgSitename = 'Test wiki';
$wgServer = 'http://127.0.0.1:' . ( $_SERVER['SERVER_PORT'] ?? 80 );
$wgScriptPath = '';
$wgSecretKey = str_repeat( 'k', 64 );
$wgDBtype = 'sqlite';
$wgDBname = 'wiki';
$wgSQLiteDataDir = __DIR__ . '/data';
$wgCacheDirectory = $wgTmpDirectory = __DIR__ . '/cache';
$wgLocalisationCacheConf['store'] = 'array';
$wgMainCacheType = $wgParserCacheType = $wgMessageCacheType = CACHE_NONE;
$wgSessionCacheType = CACHE_DB;
$wgPasswordDefault = 'B';  // A quick hash.
$wgPasswordAttemptThrottle = $wgRateLimits = [];
$wgJobRunRate = 0;
$wgEnableEmail = $wgPingback = $wgUseInstantCommons = false;
$wgShowExceptionDetails = true;
$wgNamespacesWithSubpages[NS_MAIN] = true;
$wgExtraNamespaces = [ 102 => 'Property', 106 => 'Form', 3300 => 'Molecule' ];
$wgGroupPermissions['*']['edit'] = false;
$wgGroupPermissions['*']['read'] = !file_exists( __DIR__ . '/data/private' );
wfLoadExtension( 'ParserFunctions', '%s/extensions-core/ParserFunctions/extension.json' );
if ( file_exists( __DIR__ . '/data/more' ) ) eval( file_get_contents( __DIR__ . '/data/more' ) );
"""
_ACCOUNTS = """<?php
require_once getenv( 'MW_INSTALL_PATH' ) . '/maintenance/Maintenance.php';
class MakeAccounts extends Maintenance {
    public function execute() {
        $services = MediaWiki\\MediaWikiServices::getInstance();
        $colleague = User::createNew( 'Colleague' );
        $services->getUserGroupManager()->addUserToGroup( $colleague, 'sysop' );
        $ordinary = [ 'basic', 'editpage', 'createeditmovepage' ];
        $all = [ ...$ordinary, 'editinterface' ];
        $bots = [
            [ 'Curator', 'publisher', $all ],
            [ 'Curator', 'editor', $ordinary ],
            [ 'Colleague', 'setup', [ ...$all, 'delete' ] ],
        ];
        $password = $services->getPasswordFactory()->newFromPlaintext( getenv( 'BOT_PASSWORD' ) );
        foreach ( $bots as [ $user, $bot, $grants ] ) {
            BotPassword::newUnsaved( [ 'username' => $user, 'appId' => $bot, 'grants' => $grants ] )
                ->save( 'insert', $password );
        }
    }
}
$maintClass = MakeAccounts::class;
require_once RUN_MAINTENANCE_IF_MAIN;
"""


class MediaWiki:
    def __init__(self, folder):
        self.folder, self.password = folder, secrets.token_hex(16)
        self._environment = {
            "PATH": os.environ["PATH"],
            "MW_INSTALL_PATH": str(SOURCE),
            "MW_CONFIG_FILE": str(folder / "Settings.php"),
            "BOT_PASSWORD": self.password,
        }
        self._install()
        self._start()
        try:
            self.client = Wiki(self.url)
            self.client.log_in(COLLEAGUE, self.password)
        except BaseException:
            self.close()
            raise
        shutil.copytree(folder / "data", folder / "fresh")

    def save(self, title, text, summary="Set up by a test"):
        return self.client.edit(title, text, summary, self.client.read(title))

    def text(self, title):
        """None if there is no such page."""
        found = self.client.read(title)
        return found and found.text

    def html(self, title):
        """The page as a reader gets it."""
        return self._parse(page=title, prop="text", disablelimitreport=1)["text"]

    def categories(self, title):
        found = self._parse(page=title, prop="categories")["categories"]
        return [each["category"].replace("_", " ") for each in found]

    def tree(self, title):
        """The preprocessor's own view of the page: <template>, <title>, <part>, <name>, <value>."""
        return fromstring(self._parse(page=title, prop="parsetree")["parsetree"])

    def export(self, titles, path, history=False):
        """Writes what Special:Export gives for `titles`."""
        form = {
            "title": "Special:Export",
            "pages": "\n".join(titles),
            "history" if history else "curonly": 1,
        }
        answer = httpx.post(f"{self.url}/index.php", data=form, timeout=60)
        answer.raise_for_status()
        path.write_bytes(answer.content)
        return path

    def make_private(self):
        (self.folder / "data" / "private").touch()

    def configure(self, php):
        """More of LocalSettings.php, in place of what this was last given."""
        (self.folder / "data" / "more").write_text(php)

    def reset(self):
        """Back to the wiki as it was installed."""
        shutil.rmtree(self.folder / "data")
        shutil.copytree(self.folder / "fresh", self.folder / "data")

    def close(self):
        self._server.terminate()
        self._server.wait()

    def _parse(self, **parameters):
        return self.client.call("parse", **parameters)["parse"]

    def _php(self, *arguments):
        done = subprocess.run(
            ["php", *map(str, arguments)], env=self._environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def _install(self):
        for name in ("data", "cache"):
            (self.folder / name).mkdir()
        self._php(
            SOURCE / "maintenance" / "install.php",
            *("--dbtype=sqlite", "--dbname=wiki", f"--dbpath={self.folder / 'data'}"),
            *(f"--confpath={self.folder}", f"--pass={secrets.token_hex(16)}", "--skins=Vector"),
            *("--server=http://127.0.0.1", "--scriptpath=", "Test wiki", "Curator"),
        )
        (self.folder / "Settings.php").write_text(_SETTINGS % SOURCE)
        (self.folder / "accounts.php").write_text(_ACCOUNTS)
        self._php(self.folder / "accounts.php")

    def _start(self):
        log = self.folder / "server.log"
        with log.open("wb") as output:
            self._server = subprocess.Popen(
                ["php", "-d", "opcache.enable_cli=1", "-S", "127.0.0.1:0", "-t", str(SOURCE)],
                env=self._environment,
                stdout=output,
                stderr=output,
            )
        while not (started := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
            assert self._server.poll() is None, log.read_text()
            time.sleep(0.02)
        self.url = started[0]


def _missing():
    if not (SOURCE / "api.php").is_file():
        return f"MediaWiki is not installed in {SOURCE}"
    if not shutil.which("php"):
        return "php is not installed"
    modules = subprocess.run(["php", "-m"], capture_output=True, text=True).stdout
    return None if "pdo_sqlite" in modules else "PHP has no SQLite driver"


@pytest.fixture(scope="session")
def installed_mediawiki(tmp_path_factory):
    if reason := _missing():
        pytest.skip(f"{reason} (on Debian: apt-get install mediawiki php-cli php-sqlite3)")
    wiki = MediaWiki(tmp_path_factory.mktemp("mediawiki"))
    yield wiki
    wiki.close()


@pytest.fixture
def mediawiki(installed_mediawiki, monkeypatch):
    """An empty wiki, with the publisher's bot password in the environment."""
    installed_mediawiki.reset()
    monkeypatch.setenv(USER_VARIABLE, PUBLISHER)
    monkeypatch.setenv(PASSWORD_VARIABLE, installed_mediawiki.password)
    return installed_mediawiki
