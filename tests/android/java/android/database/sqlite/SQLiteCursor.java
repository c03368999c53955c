package android.database.sqlite;

import android.database.Cursor;
import java.sql.ResultSet;

/** As on Android, the query runs at the first move. */
public final class SQLiteCursor implements Cursor {
    private final SQLiteQuery query;
    private ResultSet rows;

    public SQLiteCursor(SQLiteCursorDriver driver, String table, SQLiteQuery query) {
        this.query = query;
    }

    @Override
    public boolean moveToNext() {
        return query.database.get(() -> {
            rows = rows != null ? rows : query.statement.executeQuery();
            return rows.next();
        });
    }

    private Object value(int column) {
        return query.database.get(() -> rows.getObject(column + 1));
    }

    @Override
    public int getType(int column) {
        if (value(column) instanceof String) {
            return FIELD_TYPE_STRING;
        }
        return value(column) instanceof Number ? FIELD_TYPE_INTEGER : FIELD_TYPE_BLOB;
    }

    @Override
    public String getString(int column) {
        return (String) value(column);
    }

    @Override
    public long getLong(int column) {
        return ((Number) value(column)).longValue();
    }

    /** The cast refuses text, to which Android would add a NUL. */
    @Override
    public byte[] getBlob(int column) {
        return (byte[]) value(column);
    }

    @Override
    public void close() {
        query.database.act(query.statement::close);
    }
}
