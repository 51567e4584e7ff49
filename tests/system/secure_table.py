"""A table on the cluster with Kerberos, and users who have only the rights that they are given."""

import subprocess

from tests.system.programs import Job
from tools.stack.servers import unique, wait_for


class SecureTable:
    """It is alone in a namespace, where its owner has the right CREATE. It does not exist yet."""

    def __init__(self, cluster, calllog):
        self.cluster, self.calllog = cluster, calllog
        calllog.env |= cluster.kdc.env
        self.namespace = unique("space")
        self.name = f"{self.namespace}:calls"
        self.companion = self.name + ".companion"
        cluster.run_admin_command("create-namespace", self.namespace)
        self.owner_name = unique("owner")
        cluster.run_admin_command("grant", "@" + self.namespace, self.owner_name, "C")
        self.owner = self.options(self.owner_name)

    def create(self, *options):
        self.calllog("init", *self.owner, "--timezone=UTC", *options)
        return self

    def where(self, gateway="gateway"):
        if gateway != "rpc":
            self.cluster.start(gateway)
        return ["--store", self.cluster.store_url(gateway), "--table", self.name]

    def options(self, user, gateway="gateway"):
        return [*self.where(gateway), "--kerberos-keytab", self.cluster.kdc.keytab(user)]

    def add_user(self, rights, on_companion=None, ticket_seconds=86400):
        """Unless told otherwise, the user has the same rights on both tables."""
        name = unique("user")
        self.cluster.kdc.keytab(name, ticket_seconds)
        on_companion = rights if on_companion is None else on_companion
        for table, letters in ((self.name, rights), (self.companion, on_companion)):
            if letters:
                self.cluster.run_admin_command("grant", table, name, letters)
        if "R" in rights and "R" in on_companion:
            self._until_allowed(name)
        return name

    def user(self, rights, gateway="gateway", **settings):
        """The options for a new user."""
        return self.options(self.add_user(rights, **settings), gateway)

    def _until_allowed(self, user):
        """A grant reaches the region servers a moment later."""
        command = [self.calllog.binary, "query", "0", *self.options(user)]

        def allowed():
            done = subprocess.run(command, env=self.calllog.env, capture_output=True, text=True)
            return "denies" not in done.stderr

        wait_for(allowed, "the grant")


class SecureJob(Job):
    """Its consumers write to a SecureTable as the user of `options`."""

    def __init__(self, table, options):
        super().__init__(table.cluster, table.calllog)
        self.where, self.options = table.owner, options

    def arguments(self, *more, store=None):
        return ["consume", *self.options, *self.kafka, "--group", self.name, *more]
