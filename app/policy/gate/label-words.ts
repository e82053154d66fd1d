// What controls are called in the marketplaces' languages: English, German, French, Spanish, Italian, Portuguese,
// Dutch, Polish, Swedish and Turkish as whole words; Chinese, Japanese and Arabic anywhere in the text.
// A label raises suspicion, or names a thing for a person. It never shows that a request only reads.

function vocabulary(words: string, fragments: string): RegExp {
  const any = (list: string): string => list.trim().split(/\s+/).join('|').replaceAll('_', '\\s+');
  // 待发货 and 已暂停 name a state, and not an action.
  return new RegExp(
    `(?<![\\p{L}\\d])(?:${any(words)})(?![\\p{L}\\d])|(?<![待已未可])(?:${any(fragments)})(?!済|中|记录|列表|管理|状态|时间)`,
    'iu',
  );
}

/** Actions that need no more than their item. */
export const DRASTIC = vocabulary(
  `delete remove archive trash discard approve unapprove reject decline void capture restore duplicate unpublish spam mark_as
   pause resume suspend enable disable activate accept_offer buy purchase pay checkout check_out place_(?:your_|the_)?order order_now subscribe send reply
   refund transfer withdraw disburse ship publish launch deactivate cancel_(?:the_|my_|this_)?(?:order|subscription|shipment|plan|account)s?
   close_(?:my_)?(?:account|listing)s? request_(?:a_)?(?:payment|payout|transfer|disbursement|review) sign_out log_out logout
   löschen entfernen archivieren kaufen bestellen bezahlen senden absenden antworten erstatten stornieren veröffentlichen abmelden
   supprimer retirer archiver acheter commander payer envoyer répondre rembourser publier
   eliminar borrar quitar archivar comprar pagar enviar responder reembolsar publicar
   elimina rimuovi archivia acquista paga invia rispondi rimborsa pubblica excluir remover arquivar apagar
   verwijderen kopen betalen verzenden versturen usuń kup zapłać wyślij opublikuj radera ta_bort köp betala skicka
   sil kaldır satın_al öde gönder yayınla pausieren aktivieren deaktivieren suspendre activer désactiver pausar activar
   desactivar sospendi attiva disattiva ativar desativar pauzeren wstrzymaj pausa duraklat`,
  `删除 刪除 移除 归档 购买 購買 下单 下單 支付 付款 充值 提现 转账 发送 發送 回复 退款 发货 发布 發佈 上架 下架 取消订单 注销 退出登录
   削除 購入 注文を確定 支払う 送信 返信 返金 出品する 公開する アーカイブ حذف إزالة شراء ادفع إرسال نشر استرداد
   暂停 暫停 启用 啟用 停用 开启 一時停止 إيقاف تفعيل`,
);

/** Actions that store what is on the page. */
export const SAVING = vocabulary(
  `save update create upload import set_bid add_(?:negative_)?(?:keywords?|targets?)
   speichern aktualisieren erstellen hochladen enregistrer sauvegarder mettre_à_jour créer importer téléverser
   guardar actualizar crear subir salva aggiorna crea carica salvar atualizar criar
   opslaan bijwerken aanmaken uploaden zapisz zaktualizuj utwórz prześlij spara uppdatera skapa ladda_upp kaydet güncelle oluştur yükle`,
  `保存 儲存 更新 创建 建立 上传 上傳 导入 作成 登録 アップロード حفظ تحديث إنشاء رفع`,
);

/** Finding, narrowing and ordering what is shown. */
export const FINDING = vocabulary(
  `search filters? find query sort (?:rows|results|items)_per_page page_size date_range period q
   suchen? filtern sortieren zeitraum recherche rechercher filtrer filtres? trier période buscar búsqueda filtrar filtros? ordenar
   cerca ricerca filtra filtri pesquisar zoeken filteren szukaj filtruj sök filtrera ara filtrele`,
  '搜索 搜尋 筛选 篩選 查询 查詢 查找 过滤 排序 每页 时间范围 日期范围 検索 絞り込 フィルター 並べ替 期間 بحث تصفية فرز',
);

/** Having the site make a file, or show another of the seller's own views. */
export const FETCHING = vocabulary(
  `export download reports? spreadsheet csv pdf excel xlsx print refresh preview (?:select|switch|change)_(?:account|marketplace|country|language)
   exportieren herunterladen berichte? exporter télécharger rapports? exportar descargar informes? esporta scarica rapporto baixar relatórios?
   exporteren downloaden eksportuj pobierz raport exportera ladda_ner dışa_aktar indir rapor`,
  '导出 匯出 下载 下載 报表 报告 報告 打印 刷新 预览 切换 エクスポート ダウンロード レポート تصدير تنزيل تقرير',
);

export const SIGNING_IN = vocabulary(
  `sign_in sign-in signin log_in login log_on anmelden einloggen se_connecter connexion iniciar_sesión accedi entrar inloggen zaloguj logga_in giriş`,
  '登录 登入 ログイン サインイン تسجيل_الدخول',
);

/** A field about these is never a filter, whatever else it is called: "Top of search bid". */
export const MONEY = vocabulary(
  `bids? price budget amount quantity stock cost gebot preis betrag menge enchère prix montant puja precio presupuesto importe offerta prezzo preço prijs cena pris fiyat`,
  '出价 竞价 价格 售价 预算 金额 数量 库存 入札 価格 予算 سعر ميزانية',
);
