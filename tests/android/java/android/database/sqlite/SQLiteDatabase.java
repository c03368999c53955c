package android.database.sqlite;

import android.database.Cursor;
import android.database.DatabaseErrorHandler;
import java.io.File;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/**
 * Stands in for Android's class, on the system's SQLite. It keeps the habits that could do harm: it
 * deletes a corrupt file, adds a table, relaxes syncs, and ties a transaction to its thread.
 */
public final class SQLiteDatabase {
    public interface CursorFactory {
        Cursor newCursor(SQLiteDatabase database, SQLiteCursorDriver driver, String table,
                SQLiteQuery query);
    }

    interface Question<T> {
        T ask() throws SQLException;
    }

    interface Action {
        void run() throws SQLException;
    }

    public static final int OPEN_READONLY = 1;
    public static final int NO_LOCALIZED_COLLATORS = 16;
    /** For tests. */
    public static final Set<SQLiteDatabase> OPEN = ConcurrentHashMap.newKeySet();

    private final DatabaseErrorHandler handler;
    private Connection connection;
    private volatile Thread inTransaction;

    private SQLiteDatabase(String path, DatabaseErrorHandler handler) {
        this.handler = handler != null ? handler : corrupt -> new File(path).delete();
    }

    public static SQLiteDatabase openDatabase(String path, CursorFactory factory, int flags,
            DatabaseErrorHandler handler) {
        boolean readOnly = (flags & OPEN_READONLY) != 0;
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(readOnly);
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        if (!readOnly) {
            config.setJournalMode(SQLiteConfig.JournalMode.TRUNCATE);
            config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
        }
        SQLiteDatabase database = new SQLiteDatabase(path, handler);
        database.connection = database.get(() -> config.createConnection("jdbc:sqlite:" + path));
        if (!readOnly && (flags & NO_LOCALIZED_COLLATORS) == 0) {
            database.execSQL("CREATE TABLE IF NOT EXISTS android_metadata (locale)", new Object[0]);
        }
        OPEN.add(database);
        return database;
    }

    public void execSQL(String sql, Object[] arguments) {
        act(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (int i = 0; i < arguments.length; i++) {
                    statement.setObject(i + 1, arguments[i]);
                }
                if (sql.equals("COMMIT") || sql.equals("ROLLBACK")) {
                    inTransaction = null;
                }
                if (statement.execute() && statement.getResultSet().next()) {
                    throw new SQLException("execSQL takes no statement that gives rows");
                }
                if (sql.startsWith("BEGIN")) {
                    inTransaction = Thread.currentThread();
                }
            }
        });
    }

    public Cursor rawQueryWithFactory(CursorFactory factory, String sql, String[] arguments,
            String table) {
        return factory.newCursor(this, null, table,
                new SQLiteQuery(this, get(() -> connection.prepareStatement(sql))));
    }

    public void close() {
        OPEN.remove(this);
        act(connection::close);
    }

    void act(Action action) {
        get(() -> {
            action.run();
            return null;
        });
    }

    <T> T get(Question<T> question) {
        if (inTransaction != null && inTransaction != Thread.currentThread()) {
            throw new IllegalStateException("Android would wait for the other thread's transaction");
        }
        try {
            return question.ask();
        } catch (SQLException failure) {
            if (failure.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
                    || failure.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code) {
                handler.onCorruption(this);
            }
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }
}
