package calllog;

import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** The folder of a report's tables. They are made in a hidden folder, and moved out at the end. */
final class Warehouse {
  private static final String MARK = "_CALLLOG"; // a table with this file may be replaced

  private final FileSystem files;
  private final Path root;
  private final Path work;
  private final Path replaced; // exists only while tables are being moved
  private final Path added;

  Warehouse(String folder, Configuration hadoop) throws IOException {
    files = new Path(folder).getFileSystem(hadoop);
    root = files.makeQualified(new Path(folder));
    work = new Path(root, "_calllog-partial");
    replaced = new Path(work, "_replaced");
    added = new Path(work, "_added");
    if (!files.exists(root)) {
      FileSystem.mkdirs(files, root, new FsPermission("750")); // calls are personal data
    }
    cleanUp();
  }

  Path folderOf(String database) {
    return new Path(work, database);
  }

  void check(Collection<String> tables) throws IOException {
    for (String table : tables) {
      Path target = new Path(root, table);
      if (files.exists(target) && !files.exists(new Path(target, MARK))) {
        throw new IOException(target + " was not made by calllog; move it, or name another --warehouse");
      }
    }
  }

  /** Takes each table from its database. If it is cut short, cleanUp brings the earlier ones back. */
  synchronized void deliver(Map<String, String> databases) throws IOException {
    files.mkdirs(replaced);
    for (Map.Entry<String, String> each : databases.entrySet()) {
      Path source = new Path(folderOf(each.getValue()), each.getKey());
      Path target = new Path(root, each.getKey());
      files.create(new Path(source, MARK)).close();
      if (files.exists(target)) {
        move(target, new Path(replaced, each.getKey()));
      } else {
        files.create(new Path(added, each.getKey())).close();
      }
      move(source, target);
    }
    move(replaced, new Path(work, "_done"));
  }

  /** Removes what this run or a killed one has left. */
  synchronized void cleanUp() throws IOException {
    if (files.exists(replaced)) {
      files.mkdirs(added);
      for (FileStatus table : files.listStatus(new Path[] {replaced, added})) {
        Path target = new Path(root, table.getPath().getName());
        files.delete(target, true);
        if (table.isDirectory()) {
          move(table.getPath(), target);
        }
      }
    }
    files.delete(work, true);
  }

  private void move(Path from, Path to) throws IOException {
    if (!files.rename(from, to)) {
      throw new IOException("cannot move " + from + " to " + to);
    }
  }
}
