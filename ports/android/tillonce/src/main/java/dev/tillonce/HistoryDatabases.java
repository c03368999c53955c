package dev.tillonce;

import android.database.Cursor;
import android.database.DatabaseErrorHandler;
import android.database.sqlite.SQLiteCursor;
import android.database.sqlite.SQLiteDatabase;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The platform's SQLite as the port of tillonce/history.h. jni/history.c is the other half. */
final class HistoryDatabases {
    // Android's default handler deletes a corrupt database.
    private static final DatabaseErrorHandler KEEP_THE_FILE = database -> { };
    private static final Object[] NO_PARAMETERS = {};

    private final Map<Long, SQLiteDatabase> byHandle = new ConcurrentHashMap<>();

    byte[] open(Message in) {
        long handle = in.takeLong();
        String path = in.takeText();
        boolean readOnly = in.takeFlag();
        // Without NO_LOCALIZED_COLLATORS, Android adds a table of its own.
        int flags = SQLiteDatabase.NO_LOCALIZED_COLLATORS
                | (readOnly ? SQLiteDatabase.OPEN_READONLY : SQLiteDatabase.OPEN_READWRITE);
        return reply(out -> {
            SQLiteDatabase database = SQLiteDatabase.openDatabase(path, null, flags, KEEP_THE_FILE);
            byHandle.put(handle, database);
            if (!readOnly) {
                setUpForWriting(database);
            }
        });
    }

    /**
     * Android's own switch for WAL brings a pool of connections, of which a PRAGMA reaches only one,
     * and commits that are not synced.
     */
    private static void setUpForWriting(SQLiteDatabase database) {
        database.execSQL("PRAGMA synchronous = FULL", NO_PARAMETERS);
        for (String setting : new String[] {"journal_mode = WAL", "secure_delete = ON"}) {
            try (Cursor result = query(database, "PRAGMA " + setting, NO_PARAMETERS)) {
                result.moveToNext();
            }
        }
    }

    byte[] run(Message in) {
        SQLiteDatabase database = byHandle.get(in.takeLong());
        String sql = in.takeText();
        int columns = in.takeInt();
        Object[] parameters = new Object[in.takeInt()];
        for (int i = 0; i < parameters.length; i++) {
            byte[] bytes = in.takeBytes();
            parameters[i] = bytes != null ? bytes : in.takeLong();
        }
        if (columns == 0) {
            return reply(out -> database.execSQL(sql, parameters));
        }
        return reply(out -> {
            try (Cursor rows = query(database, sql, parameters)) {
                while (rows.moveToNext()) {
                    putRow(out, rows, columns);
                }
            }
        });
    }

    void close(long handle) {
        SQLiteDatabase database = byHandle.remove(handle);
        if (database != null) {
            database.close();
        }
    }

    /** A plain rawQuery binds only text. */
    private static Cursor query(SQLiteDatabase database, String sql, Object[] parameters) {
        return database.rawQueryWithFactory((same, driver, table, query) -> {
            for (int i = 0; i < parameters.length; i++) {
                if (parameters[i] instanceof Long) {
                    query.bindLong(i + 1, (Long) parameters[i]);
                } else {
                    query.bindBlob(i + 1, (byte[]) parameters[i]);
                }
            }
            return new SQLiteCursor(driver, table, query);
        }, sql, null, null);
    }

    private static void putRow(Message out, Cursor row, int columns) {
        for (int i = 0; i < columns; i++) {
            if (row.getType(i) == Cursor.FIELD_TYPE_INTEGER) {
                out.putNull().put(row.getLong(i));
            } else if (row.getType(i) == Cursor.FIELD_TYPE_STRING) {
                out.putLoosely(row.getString(i)); // getBlob would add a NUL
            } else {
                byte[] bytes = row.getBlob(i);
                out.put(bytes != null ? bytes : new byte[0]);
            }
        }
    }

    private static byte[] reply(Consumer<Message> work) {
        try {
            Message out = new Message().putNull();
            work.accept(out);
            return out.toBytes();
        } catch (RuntimeException failure) {
            return new Message().putLoosely(String.valueOf(failure.getMessage())).toBytes();
        }
    }
}
