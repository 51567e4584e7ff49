"""Debian's MIT Kerberos, with its settings and its database inside the cluster's folder."""

from pathlib import Path

from tools.stack.cluster.site import Server, Site

REALM = "CALLLOG.TEST"


class Kdc:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.folder = site.folder / "kdc"
        self.config = self.folder / "krb5.conf"
        # What a client needs. Without a cache of its own, it would use the one of the person.
        self.env = {"KRB5_CONFIG": str(self.config), "KRB5CCNAME": f"FILE:{self.folder}/none"}
        self.java = [f"-Djava.security.krb5.conf={self.config}"]
        self._own_env = self.env | {"KRB5_KDC_PROFILE": str(self.config)}

    def server(self) -> Server:
        settings = [f"{name}={value}" for name, value in self._own_env.items()]
        # The path of the pid file shows the stack script that the process is this cluster's.
        command = ["env", *settings, "/usr/sbin/krb5kdc", "-n", "-P", self.folder / "pid"]
        return Server(command, self.site.port("kdc"))

    def keytab(self, name: str, ticket_seconds: int = 86400) -> Path:
        """Adds the principal, such as alice or hbase/localhost, unless it exists."""
        file = self.folder / f"{name.replace('/', '_')}.keytab"
        if not file.exists():
            self.admin("addprinc", "-randkey", "-maxlife", f"{ticket_seconds}s", name)
            self.admin("ktadd", "-k", file, name)
        return file

    def kinit(self, name: str, cache: Path, *options: str) -> None:
        self._run("kinit", "-k", "-t", self.keytab(name), "-c", cache, *options, name)

    def admin(self, *query: object) -> None:
        self._run("/usr/sbin/kadmin.local", "-p", "admin", *query)

    def create(self) -> None:
        if self.config.exists():
            return
        address = self.site.address("kdc")
        self.site.write(
            "kdc/krb5.conf",
            f"""[libdefaults]
  default_realm = {REALM}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  udp_preference_limit = 1
[kdcdefaults]
  kdc_listen = {address}
  kdc_tcp_listen = {address}
[realms]
  {REALM} = {{
    kdc = {address}
    database_name = {self.folder}/principals
    key_stash_file = {self.folder}/stash
  }}
[logging]
  default = STDERR
""",
        )
        self._run("/usr/sbin/kdb5_util", "create", "-s", "-P", "local-only")

    def _run(self, *command: object) -> None:
        self.site.run(command, self._own_env)
